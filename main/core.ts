import type { Area } from '../protocol/control.ts';
import type { Settings } from '../protocol/settings.ts';
import type { AtSite } from './agents/sites.ts';
import type { Terminals } from './agents/terminals.ts';
import type { Queue } from './approvals/queue.ts';
import type { Dispatch } from './dispatch/action.ts';
import type { Parts } from './dispatch/parts.ts';

/** The pipeline's parts, and what the modules around it share. Each takes the members that it uses. */
export interface Core extends Parts {
  home: string;
  queue: Queue;
  dispatch: Dispatch;
  terminals: Terminals;
  atSite: AtSite;
  settings(): Settings;
  userEnv: NodeJS.ProcessEnv;
  changed(area: Area): void;
}
