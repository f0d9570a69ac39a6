import { type IPty, spawn } from 'node-pty';
import { endTree } from '../../workspaces/sandbox/process-tree.ts';
import type { Spawnable } from './enclosure.ts';
import { hasProgram, inputTo, onOutput, type PtyInput } from './pty.ts';
import { screenAside } from './screens/thread.ts';

const leaveFullScreen = '\x1b[?1049l';
/** Output is counted off in steps as it is parsed. The program is paused while the screen is more than `most` behind. */
const backlog = { step: 128 * 1024, most: 512 * 1024 };
/** Soon after a program's exit, node-pty drops whatever it has not read. */
const exitCheckMs = 50;
/** A viewer this far behind starts again from the screen. It never slows the agent. */
const unacknowledgedLimit = 4 * 1024 * 1024;
/** What follows a key this closely may be its echo, and does not wait for the end of the event loop's turn. */
const echoMs = 50;

export interface Viewer {
  output(data: string): void;
  reset(): void;
}

interface Seat {
  unacknowledged: number;
  /** Output that waits until the viewer has the screen that it follows. */
  early: string | null;
  screen: 'coming' | 'outdated' | 'shown';
}

/** A screen that outlasts the programs that run on it, and the viewers that come and go. */
export class Terminal {
  #size = { cols: 120, rows: 32 };
  readonly #screen = screenAside(
    () => this.#size,
    (answer) => this.write(answer),
  );
  readonly #viewers = new Map<Viewer, Seat>();
  #pty: IPty | null = null;
  #input: PtyInput | undefined;
  #frozen = false;
  #endedFullScreen = false;
  #uncounted = 0;
  #unparsed = 0;
  #pausing: NodeJS.Timeout | undefined;
  #outgoing = '';
  #typedAt = -echoMs;
  /** There is output since the screen was last saved. */
  dirty = false;
  savedAt = 0;
  lastTyped = '';
  /** A person's keys, while Belay has the keyboard. */
  #heldKeys: string[] | null = null;

  /** Settles with the exit code once the program has ended and all of its output is on the screen. */
  run({ file, args, env, cwd }: Spawnable): Promise<number> {
    if (this.#endedFullScreen) this.print(leaveFullScreen);
    this.#endedFullScreen = false;
    const pty = spawn(file, args, { name: 'xterm-256color', ...this.#size, env, cwd });
    this.#pty = pty;
    this.#input = inputTo(pty);
    this.#frozen = false;
    this.lastTyped = '';
    this.#resetViewers();
    onOutput(pty, (data) => this.#frozen || this.print(data));
    return new Promise((resolve) =>
      pty.onExit(async ({ exitCode, signal }) => {
        this.#resume();
        this.#pty = null;
        this.#endedFullScreen = await this.#screen.ask('isFullScreen').catch(() => false);
        this.#resetViewers();
        resolve(signal ? 128 + signal : exitCode);
      }),
    );
  }

  /** Viewers get it at once, so that a key's echo never waits for the parsing of other output. */
  print(data: string): void {
    this.dirty = true;
    this.#screen.tell('write', data, this.#viewers.size > 0);
    this.#count(data.length);
    if (this.#viewers.size === 0) return;
    if (!this.#outgoing) setImmediate(() => this.#send());
    this.#outgoing += data;
    if (performance.now() - this.#typedAt < echoMs) this.#send();
  }

  #count(chars: number): void {
    this.#uncounted += chars;
    if (this.#uncounted < backlog.step) return;
    const [step, pty] = [this.#uncounted, this.#pty];
    this.#uncounted = 0;
    this.#unparsed += step;
    const parsed = () => {
      this.#unparsed -= step;
      if (this.#unparsed <= backlog.most) this.#resume();
    };
    this.#screen.ask('parsed').then(parsed, parsed);
    if (!pty || this.#unparsed <= backlog.most) return;
    pty.pause();
    this.#pausing ??= setInterval(() => hasProgram(pty) || this.#resume(), exitCheckMs);
  }

  #resume(): void {
    clearInterval(this.#pausing);
    this.#pausing = undefined;
    this.#pty?.resume();
  }

  #send(): void {
    const data = this.#outgoing;
    this.#outgoing = '';
    if (!data) return;
    for (const [viewer, seat] of this.#viewers) {
      if (seat.unacknowledged > unacknowledgedLimit) {
        this.#reset(viewer, seat);
        continue;
      }
      seat.unacknowledged += data.length;
      if (seat.early === null) viewer.output(data);
      else seat.early += data;
    }
  }

  #reset(viewer: Viewer, seat: Seat): void {
    if (seat.screen !== 'shown') return void Object.assign(seat, { screen: 'outdated' });
    this.detach(viewer);
    viewer.reset();
  }

  #resetViewers(): void {
    this.#send();
    for (const [viewer, seat] of [...this.#viewers]) this.#reset(viewer, seat);
  }

  get alive(): boolean {
    return this.#pty !== null;
  }

  /** All that the terminal has kept, as plain text. */
  text(): Promise<string> {
    return this.#screen.ask('text');
  }

  /** For `restore`, without these secrets or any of a known shape. */
  saved(secrets: string[], lines?: number): Promise<string> {
    return this.#screen.ask('saved', secrets, lines);
  }

  restore(saved: string): void {
    const [size = '', cols, rows] = /^(\d{1,4})x(\d{1,4})\n/.exec(saved) ?? [];
    if (size) this.resize(Number(cols), Number(rows));
    this.print(saved.slice(size.length));
  }

  /** Gives the screen so far. What follows it goes to the viewer, from the next turn of the event loop on. */
  async attach(viewer: Viewer): Promise<{ screen: string; cols: number; rows: number; alive: boolean }> {
    this.#send();
    const { alive } = this;
    const seat: Seat = { unacknowledged: 0, early: '', screen: 'coming' };
    const isSeated = () => this.#viewers.get(viewer) === seat;
    this.#viewers.set(viewer, seat);
    const shown = await this.#screen.ask('show', alive);
    if (seat.screen === 'outdated' && isSeated()) return this.attach(viewer);
    seat.screen = 'shown';
    setImmediate(() => {
      if (seat.early && isSeated()) viewer.output(seat.early);
      seat.early = null;
    });
    return { ...shown, alive };
  }

  detach(viewer: Viewer): void {
    this.#viewers.delete(viewer);
  }

  acknowledge(viewer: Viewer, chars: number): void {
    const seat = this.#viewers.get(viewer);
    if (seat) seat.unacknowledged = Math.max(0, seat.unacknowledged - chars);
  }

  write(data: string): void {
    this.#input?.write(data);
  }

  /** From a viewer. Of what begins with an escape, only a paste and Up put text at a prompt. */
  type(keys: string): void {
    if (this.#heldKeys) return void this.#heldKeys.push(keys);
    this.#typedAt = performance.now();
    if (!keys.startsWith('\x1b') || keys.startsWith('\x1b[200~') || keys.endsWith('A')) this.lastTyped = keys;
    this.write(keys);
  }

  async withKeyboard<T>(work: () => Promise<T>): Promise<T> {
    const held: string[] = [];
    this.#heldKeys = held;
    try {
      return await work();
    } finally {
      this.#heldKeys = null;
      for (const keys of held) this.type(keys);
    }
  }

  resize(cols: number, rows: number): void {
    this.#size = { cols, rows };
    this.#screen.tell('resize', cols, rows);
    this.#input?.resize(cols, rows);
  }

  /** Keeps the screen as it is, since a full-screen program wipes it when told to end. */
  freeze(): void {
    this.#frozen = true;
  }

  async end(): Promise<void> {
    if (this.#pty) await endTree(this.#pty.pid);
  }

  dispose(): void {
    this.#screen.close();
  }

  get inUse(): boolean {
    return this.alive || this.#viewers.size > 0;
  }
}
