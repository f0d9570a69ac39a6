import { X } from 'lucide-react';
import { lazy } from 'react';
import { create } from 'zustand';
import type { Agent } from '../../protocol/agents.ts';
import { navigate } from '../state/navigation.ts';
import { IconButton } from '../ui/button.tsx';

export const Terminal = lazy(async () => ({ default: (await import('../terminal/terminal.tsx')).Terminal }));

const useShells = create<Record<string, boolean>>(() => ({}));
export const useShellOpen = (agent: Agent): boolean => useShells((open) => open[agent.id] ?? false);

export function toggleShell(agent: Agent): void {
  useShells.setState((open) => ({ [agent.id]: !open[agent.id] }));
  navigate({ agentTab: 'terminal' });
}

export function AgentTerminals({ agent }: { agent: Agent }) {
  const shellOpen = useShellOpen(agent);
  return (
    <div className="terminals">
      <Terminal agent={agent} focused={!shellOpen} />
      {shellOpen && (
        <div className="view shell">
          <div className="tile-header row">
            <strong>Shell</strong>
            <span className="grow truncate muted small">
              {agent.sandboxed ? 'in its worktree, inside the sandbox' : 'in its worktree'}
            </span>
            <IconButton compact icon={X} label="Hide the shell" onClick={() => toggleShell(agent)} />
          </div>
          <Terminal agent={agent} shell focused />
        </div>
      )}
    </div>
  );
}
