import type { Agent } from '../../protocol/agents.ts';

export function LiveDiff({ agent }: { agent: Agent }) {
  return <p>{agent.name}</p>;
}
