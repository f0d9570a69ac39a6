import type { Intent } from '../../protocol/actions.ts';
import type { Decision } from '../../protocol/verdict.ts';
import type { Facts } from './facts.ts';
import type { Policy } from './policies.ts';

export type { Facts };

export function evaluate(_policy: Policy, intent: Intent, facts: Facts): Decision {
  if (/^(change\.|host\.run|memory\.write|policy\.change|budget\.extend|net\.)/.test(intent.kind)) {
    return { verdict: 'escalate', rule: intent.kind, reason: 'This needs a yes from a checker.' };
  }
  if (intent.kind === 'file.write' && !intent.args.path.startsWith(`${facts.worktree}/`)) {
    return { verdict: facts.sandboxed ? 'deny' : 'escalate', rule: 'fs.outside-workspace', reason: 'It is outside.' };
  }
  if (intent.kind === 'model.request' && intent.args.redactions > 0) {
    return { verdict: 'redact', rule: 'secret.redacted', reason: 'Secrets were removed.' };
  }
  return { verdict: 'allow', rule: 'contained', reason: 'The sandbox contains it.' };
}
