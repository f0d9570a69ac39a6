import './settings.css';
import { Monitor, Moon, Sun } from 'lucide-react';
import type { FormEvent } from 'react';
import { create } from 'zustand';
import type { Settings } from '../../protocol/settings.ts';
import { useAttempt } from '../state/attempt.ts';
import { call } from '../state/bridge.ts';
import { useSettings } from '../state/query.ts';
import { Button } from '../ui/button.tsx';
import { Checkbox, Input, Segmented } from '../ui/fields.tsx';
import { Loaded } from '../ui/placeholder.tsx';
import { Page, Section } from '../ui/section.tsx';
import { toastFailure } from '../ui/toast.tsx';
import { ViewHeader } from '../ui/view-header.tsx';
import { DiskUse } from './disk-use.tsx';
import { EvidenceSettings } from './evidence-settings.tsx';
import { LimitSettings } from './limit-settings.tsx';
import { NetworkSettings } from './network-settings.tsx';
import { RepositorySettings } from './repository-settings.tsx';
import { Setting } from './setting.tsx';

/** Unsaved edits. They outlive the view, so a look at the queue loses none. */
const useEdits = create<Partial<Settings>>(() => ({}));
const discard = () => useEdits.setState({}, true);

/** A pasted host or path often brings a space, with which it would never match. */
const trimmed = (settings: Settings): Settings =>
  JSON.parse(JSON.stringify(settings), (_, value) => (typeof value === 'string' ? value.trim() : value));

const themes = [
  { value: 'system', label: 'System', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
] as const;

function SettingsForm({ saved }: { saved: Settings }) {
  const edits = useEdits();
  const saving = useAttempt();
  const settings = { ...saved, ...edits };
  const form = { settings, edit: (part: Partial<Settings>) => useEdits.setState(part) };
  const unsaved = JSON.stringify(settings) !== JSON.stringify(saved);

  async function save(event: FormEvent) {
    event.preventDefault();
    if (await saving.run(() => call('settings.set', trimmed(settings)))) discard();
  }

  return (
    <form className="view" onSubmit={save}>
      <Page>
        <Section title="General">
          <div className="card rows">
            <Setting title="Theme">
              {/* Saved at once: a theme is chosen by looking at it. */}
              <Segmented
                label="Theme"
                value={saved.theme}
                options={[...themes]}
                onChange={(theme) => call('settings.set', { ...saved, theme }).catch(toastFailure)}
              />
            </Setting>
            <Setting title="Notifications" about="When something waits and the window is not in front.">
              <Checkbox
                label="Notify me"
                checked={settings.notifications}
                onChange={(event) => form.edit({ notifications: event.target.checked })}
              />
            </Setting>
            <Setting title="Editor" about="The program that opens a worktree.">
              <Input
                required
                aria-label="Editor"
                value={settings.editor}
                onChange={(event) => form.edit({ editor: event.target.value })}
              />
            </Setting>
          </div>
        </Section>
        <RepositorySettings {...form} />
        <NetworkSettings {...form} />
        <LimitSettings {...form} />
        <EvidenceSettings {...form} />
        <DiskUse />
      </Page>
      {unsaved && (
        <div className="save-bar row">
          {saving.error ? (
            <p className="grow toned" data-tone="deny" role="alert">
              {saving.error}
            </p>
          ) : (
            <p className="grow muted">You have unsaved changes.</p>
          )}
          <Button onClick={discard}>Discard</Button>
          <Button type="submit" variant="primary" busy={saving.busy}>
            Save
          </Button>
        </div>
      )}
    </form>
  );
}

export function SettingsView() {
  return (
    <div className="view">
      <ViewHeader title="Settings" />
      <Loaded query={useSettings()}>{(saved) => <SettingsForm saved={saved} />}</Loaded>
    </div>
  );
}
