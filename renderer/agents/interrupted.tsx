import { Play, Unplug } from 'lucide-react';
import { create } from 'zustand';
import type { Agent } from '../../protocol/agents.ts';
import type { Command } from '../state/commands.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { agentCommands } from './agent-commands.ts';
import { CommandButton } from './command-button.tsx';

const useDismissal = create(() => ({ dismissed: false }));
const interrupted = (agents: Agent[]) => agents.filter(({ state }) => state === 'interrupted');

export const resumeAll = (agents: Agent[]): Command => ({
  title: 'Resume all interrupted',
  icon: Play,
  disabled: interrupted(agents).length === 0,
  run: () => Promise.all(interrupted(agents).map((agent) => agentCommands(agent).resume.run())),
});

/** One interrupted agent has its own Resume button. Several should not take a visit each. */
export function Interrupted({ agents }: { agents: Agent[] }) {
  const { dismissed } = useDismissal();
  const { length } = interrupted(agents);
  if (length < 2 || dismissed) return null;
  const actions = (
    <>
      <Button compact variant="ghost" onClick={() => useDismissal.setState({ dismissed: true })}>
        Not now
      </Button>
      <CommandButton compact command={resumeAll(agents)} />
    </>
  );
  return (
    <Notice tone="warn" icon={Unplug} actions={actions}>
      <strong>{length} agents were interrupted.</strong> Their worktrees and pending diffs are kept.
    </Notice>
  );
}
