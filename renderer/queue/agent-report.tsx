import type { Agent } from '../../protocol/agents.ts';

export function AgentReport({ agent }: { agent: Agent }) {
  return <p>{agent.name}</p>;
}
