import type { Repository } from '../../protocol/agents.ts';
import { call } from '../state/bridge.ts';
import { useSettings } from '../state/query.ts';
import { Field, Input } from '../ui/fields.tsx';
import { useDraft } from './draft.ts';

export async function saveSetup(typed: string, setup: string): Promise<void> {
  const [{ path }, settings] = await Promise.all([call('repository.open', { path: typed }), call('settings.get', {})]);
  const others = settings.repositories.filter((each) => each.path !== path && each.path !== typed);
  // First, since the first entry wins where the same folder is also listed under another spelling.
  await call('settings.set', { ...settings, repositories: [{ path, setup }, ...others] });
}

/** Here as well as in Settings, because a first agent needs its packages too. */
export function SetupField({ typed, repository }: { typed: string; repository: Repository | undefined }) {
  const edited = useDraft((draft) => draft.setup);
  const saved = useSettings().data?.repositories.find(({ path }) => path === repository?.path || path === typed);
  return (
    <Field label="Setup" hint="Runs in each new workspace of this repository, before the agent starts.">
      <Input
        className="mono"
        placeholder="Optional, such as npm ci"
        value={edited ?? saved?.setup ?? ''}
        onChange={(event) => useDraft.setState({ setup: event.target.value })}
      />
    </Field>
  );
}
