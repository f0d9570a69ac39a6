import { addAbortListener } from 'node:events';
import type { AgentRecords } from '../../agents/records.ts';
import type { Stalls } from '../../limits/stalls.ts';
import type { Events } from '../../store/events.ts';

export interface HookHoldNeeds {
  agents: Pick<AgentRecords, 'find'>;
  stalls: Pick<Stalls, 'begin'>;
  events: Events;
}

/** A CLI may ask its model something while its first hook is still on the way. */
const graceMs = 5000;

/** A CLI whose hooks do not fire would run the model's tool calls with no verdict, so it gets no answer until one has. */
export async function holdUntilHooked(id: string, label: string, needs: HookHoldNeeds, signal?: AbortSignal) {
  const isGoverned = () => needs.agents.find(id)?.governed;
  if (isGoverned()) return;
  const problem = `${label}'s hooks have not called in, so Belay holds its model calls. Run \`belay doctor\` for the cause.`;
  let hide = () => {};
  const late = setTimeout(() => {
    hide = needs.stalls.begin(id, { cause: 'no-hooks', problem, retryAt: null }, `${label}'s hooks had not called in.`);
  }, graceMs);
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const stopListening = needs.events.on('area.changed', () => isGoverned() && resolve());
  const gone = signal && addAbortListener(signal, () => reject(signal.reason));
  await promise.finally(() => {
    clearTimeout(late);
    stopListening();
    gone?.[Symbol.dispose]();
    hide();
  });
}
