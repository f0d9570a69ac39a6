import type { Terminal } from '@xterm/xterm';
import type { TerminalId } from '../../protocol/agents.ts';
import { useConnection } from '../connection/status.ts';
import { call, onEvent } from '../state/bridge.ts';
import { toastFailure } from '../ui/toast.tsx';

export type Link = { alive: boolean } | { error: string };

/** A terminal that nobody types in is drawn this often, which keeps a grid of busy ones smooth. */
const longestRestMs = 120;
/** With the focus it rests by how much it has just drawn: not at all for a spinner, and fully for a screenful. */
const charsPerMs = 32;
/** What follows a key this closely may be its echo, and never waits. */
const echoMs = 80;
const acknowledgedAtOnce = 64 * 1024;
const hideCursor = '\x1b[?25l';
const fullReset = '\x1bc';

/** Shows the supervisor's screen in `xterm`, then follows it. Returns the way to let go. */
export function attach(xterm: Terminal, id: TerminalId, linked: (link: Link) => void): () => void {
  let phase: 'detached' | 'attaching' | 'following' = 'detached';
  let round = 0;
  let held = '';
  let away = useConnection.getState().state !== 'connected';
  let timer: number | undefined;
  let [restUntil, typedAt, unacknowledged] = [0, -echoMs, 0];

  /** Once parsed, so that a flood waits in the pty and not in this window. */
  function acknowledge(chars: number) {
    unacknowledged += chars;
    if (unacknowledged < acknowledgedAtOnce) return;
    call('terminal.ack', { ...id, chars: unacknowledged }).catch(console.error);
    unacknowledged = 0;
  }

  function flush() {
    clearTimeout(timer);
    timer = undefined;
    if (phase !== 'following' || !held) return;
    const [chars, mine] = [held.length, round];
    xterm.write(held, () => mine === round && acknowledge(chars));
    restUntil = performance.now() + Math.min(chars / charsPerMs, longestRestMs);
    held = '';
  }

  async function connect() {
    const mine = ++round;
    phase = 'detached';
    // Output of an earlier attachment arrives before this answer, and is already part of the screen.
    await call('terminal.detach', id);
    if (mine !== round) return;
    phase = 'attaching';
    [held, unacknowledged] = ['', 0];
    const { screen, cols, rows, alive } = await call('terminal.attach', id);
    if (mine !== round) return;
    xterm.resize(cols, rows);
    await new Promise<void>((resolve) => xterm.write(fullReset + screen + (alive ? '' : hideCursor), resolve));
    if (mine !== round) return;
    phase = 'following';
    xterm.options.disableStdin = !alive;
    linked({ alive });
    flush();
  }
  const reconnect = () => connect().catch((error: Error) => linked({ error: error.message }));

  const stopListening = onEvent((event) => {
    if (event.type === 'connection') {
      const returned = away && event.state === 'connected';
      away = event.state !== 'connected';
      // A shell that had ended stays so, as below.
      if (returned && !(id.shell && xterm.options.disableStdin)) void reconnect();
    }
    if (!('shell' in event) || event.agent !== id.agent || event.shell !== id.shell) return;
    if (event.type === 'returned') return void (!(id.shell && xterm.options.disableStdin) && reconnect());
    if (event.type === 'reset' && !id.shell) return void reconnect();
    if (event.type === 'reset') {
      // Attaching starts a shell, so one that has ended waits to be asked for.
      flush();
      xterm.options.disableStdin = true;
      return linked({ alive: false });
    }
    if (phase === 'detached') return;
    held += event.data;
    const now = performance.now();
    const waitMs = document.activeElement === xterm.textarea ? restUntil - now : longestRestMs;
    if (waitMs <= 0 || now - typedAt < echoMs) flush();
    else timer ??= window.setTimeout(flush, waitMs);
  });
  const typing = xterm.onData((data) => {
    typedAt = performance.now();
    call('terminal.write', { ...id, data }).catch(toastFailure);
  });
  void reconnect();

  return () => {
    round++;
    clearTimeout(timer);
    stopListening();
    typing.dispose();
    call('terminal.detach', id).catch(console.error);
  };
}
