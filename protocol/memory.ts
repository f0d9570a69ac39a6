import type { Source } from './actions.ts';

/** Grounded means that the source exists, not that the claim follows from it. */
export type Grounding = 'GROUNDED' | 'UNGROUNDED';

export interface CheckedSource {
  source: Source;
  ok: boolean;
  /** Why it did not check out. */
  problem?: string;
  /** Where a quote begins. */
  line?: number;
}

export interface Claim {
  text: string;
  grounding: Grounding;
  sources: CheckedSource[];
}

export interface Report {
  /** False when the agent filed none, and this is its last message. */
  filed: boolean;
  snapshot: string;
  claims: Claim[];
}

export interface Note {
  id: string;
  repo: string;
  /** Empty when withheld. */
  text: string;
  sources: CheckedSource[];
  /** `withheld`: the text no longer matches the fingerprint that was approved. */
  state: 'current' | 'stale' | 'withheld' | 'retired';
  author: string;
  receipt: number;
  updatedAt: string;
}
