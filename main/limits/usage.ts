import type { Usage } from '../../protocol/controls.ts';
import type { Db } from '../store/open.ts';

const mostRows = 5000;

export function openUsage(db: Db) {
  const add = db.prepare(`
    INSERT INTO usage VALUES (?, date(?, 'unixepoch', 'localtime'), ?, ?, ?)
    ON CONFLICT DO UPDATE SET
      input_tokens = input_tokens + excluded.input_tokens,
      output_tokens = output_tokens + excluded.output_tokens,
      cost_usd = coalesce(cost_usd + excluded.cost_usd, cost_usd, excluded.cost_usd)`);
  const total = db.prepare('SELECT total(input_tokens + output_tokens) FROM usage WHERE agent_id = ?').pluck();
  const newest = db.prepare<[], Usage>(`
    SELECT agent_id AS agentId, coalesce(name, agent_id) AS agent, day,
      input_tokens AS inputTokens, output_tokens AS outputTokens, cost_usd AS costUsd
    FROM usage LEFT JOIN agents ON agents.id = agent_id ORDER BY day DESC, agent LIMIT ${mostRows}`);
  return {
    add(agentId: string, inputTokens: number, outputTokens: number, costUsd: number | null): void {
      add.run(agentId, Date.now() / 1000, inputTokens, outputTokens, costUsd);
    },
    tokens: (agentId: string) => total.get(agentId) as number,
    list: (): Usage[] => newest.all(),
  };
}
