import { Maximize2 } from 'lucide-react';
import { type ReactNode, Suspense, useCallback, useState } from 'react';
import type { Agent } from '../../protocol/agents.ts';
import { showAgent } from '../state/navigation.ts';
import { IconButton } from '../ui/button.tsx';
import { ViewHeader } from '../ui/view-header.tsx';
import { AgentMarks } from './agent-state.tsx';
import { AgentStrip } from './agent-strip.tsx';
import { Terminal } from './agent-terminals.tsx';

/** Only a tile in sight has a terminal, so 32 agents cost the window no more than a screenful. */
function Tile({ agent }: { agent: Agent }) {
  const [inSight, setInSight] = useState(false);
  const watch = useCallback((tile: HTMLElement) => {
    const observer = new IntersectionObserver((entries) => setInSight(entries.at(-1)?.isIntersecting ?? false));
    observer.observe(tile);
    return () => observer.disconnect();
  }, []);
  return (
    <section ref={watch} className="tile view" aria-label={agent.name}>
      <div className="tile-header row">
        <h2 className="truncate">{agent.name}</h2>
        <AgentMarks agent={agent} />
        <span className="grow" />
        <IconButton compact icon={Maximize2} label={`Open ${agent.name}`} onClick={() => showAgent(agent.id)} />
      </div>
      <div className="view">
        <Suspense>{inSight && <Terminal agent={agent} small />}</Suspense>
      </div>
      <AgentStrip agent={agent} />
    </section>
  );
}

export function AgentGrid({ agents, toggle }: { agents: Agent[]; toggle: ReactNode }) {
  const counts = [...Map.groupBy(agents, (agent) => agent.state)].map(([state, { length }]) => `${length} ${state}`);
  return (
    <div className="view">
      <ViewHeader title="Agents" detail={<span className="truncate">{counts.join(' · ')}</span>}>
        {toggle}
      </ViewHeader>
      <div className="scroll tiles">
        {agents.map((agent) => (
          <Tile key={agent.id} agent={agent} />
        ))}
      </div>
    </div>
  );
}
