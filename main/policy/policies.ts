import type { Args } from '../../protocol/actions.ts';
import type { Area } from '../../protocol/control.ts';
import { digest } from '../fingerprint.ts';

export interface Policy {
  hash: string;
  gates: {
    checks: { name: string; command: string; required: boolean; timeoutSeconds: number }[];
    declarations: { name: string; ask: string }[];
    stop: { attempts: number } | null;
    requireGrounding: boolean;
  };
}

export interface Policies {
  for(repo: string): Policy;
  pendingChange(repo: string): Args<'policy.change'> | null;
}

export async function openPolicies(_: { home: string; changed(area: Area): void }): Promise<Policies> {
  const policy = { hash: digest({}), gates: { checks: [], declarations: [], stop: null, requireGrounding: false } };
  return { for: () => policy, pendingChange: () => null };
}
