import { setMaxListeners } from 'node:events';
import { type Checker, hasRole } from '../../protocol/checker.ts';
import { type Answer, type Area, type Call, type ControlEvent, type Method, methods } from '../../protocol/control.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { localChecker } from '../queue/checkers.ts';
import type { Events } from '../store/events.ts';
import { explained } from '../store/failure.ts';
import type { Client, Handlers } from './handlers.ts';
import type { OwnersOnly } from './owners-only.ts';

/** A burst of changes is one event. */
const coalesceMs = 30;
/** Every action changes the evidence, and each event has every window read it again. */
const evidenceApartMs = 500;

export interface Session {
  call: Call;
  /** For input from another process: validates, and never throws. */
  answer(method: unknown, input: unknown): Promise<Answer>;
  close(): void;
}

export type Connect = (send: (event: ControlEvent) => void, checker?: Checker) => Session;

/** The windows and commands that are connected. Every call of theirs is checked here, for its role and its input. */
export function createClients(handlers: Handlers, events: Events, ownersOnly: OwnersOnly): Connect {
  const clients = new Set<Client>();
  const pending = new Set<Area>();
  let evidenceAt = -evidenceApartMs;

  function announce(area: Area): void {
    pending.delete(area);
    if (area === 'evidence') evidenceAt = performance.now();
    for (const client of clients) client.send({ type: 'changed', area });
  }
  events.on('area.changed', ({ area }) => {
    if (clients.size === 0 || pending.has(area)) return;
    const restMs = area === 'evidence' ? evidenceAt + evidenceApartMs - performance.now() : 0;
    setTimeout(announce, Math.max(coalesceMs, restMs), area).unref();
    pending.add(area);
  });

  events.on('notice.due', ({ notice }) => {
    for (const client of clients) client.send({ type: 'notice', ...notice });
  });

  return (send, checker = localChecker()) => {
    const gone = new AbortController();
    setMaxListeners(0, gone.signal);
    const client = { checker, send, signal: gone.signal };
    clients.add(client);

    async function call(name: unknown, input: unknown): Promise<never> {
      if (typeof name !== 'string' || !Object.hasOwn(methods, name))
        throw new Refusal('method.unknown', 'There is no such method.');
      const method = methods[name as Method];
      if (!hasRole(checker, method.role))
        throw new Refusal(
          'role.lacking',
          `${name} needs the role ${method.role}, and ${checker.name} is a ${checker.role}.`,
        );
      const parsed = method.input.safeParse(input);
      if (!parsed.success) {
        const lines = parsed.error.issues.map(({ path, message }) => `${path.join('.') || name}: ${message}`);
        throw new Refusal('input.invalid', lines.join('\n'));
      }
      const reserved = !hasRole(checker, 'owner') && ownersOnly(name as Method, parsed.data);
      if (reserved) throw new Refusal('role.lacking', `Only an owner can ${reserved}.`);
      return handlers[name as Method](parsed.data as never, client) as never;
    }

    return {
      call,
      answer: (method, input) =>
        call(method, input).then(
          (value) => ({ ok: true, value }),
          (error) => ({
            ok: false,
            error: explained(error).message,
            code: error instanceof Refusal ? error.code : 'failed',
          }),
        ),
      close() {
        clients.delete(client);
        gone.abort();
      },
    };
  };
}
