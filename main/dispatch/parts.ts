import type { AgentRecords } from '../agents/records.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Redactor } from '../policy/secrets.ts';
import type { Db } from '../store/open.ts';
import type { Action, Guard, Maker, Observer, Performers } from './action.ts';
import type { Ruling } from './authorize.ts';
import type { Reservations } from './reservations.ts';

/** What the stages work with. */
export interface Parts {
  db: Db;
  ledger: Ledger;
  agents: AgentRecords;
  reservations: Reservations;
  performers: Performers;
  guards: Guard[];
  observers: Observer[];
  judge(action: Action): Ruling;
  /** Throws while a broken chain or a missed canary stops all actions. */
  refuseIfHalted(maker: Maker): void;
  redactorOf(agentId: string): Promise<Redactor>;
}
