import { setTimeout } from 'node:timers/promises';

/** The terminal that an agent's program runs on. */
export interface SessionTerminal {
  readonly alive: boolean;
  text(): Promise<string>;
  write(keys: string): void;
  /** The last keys that a person typed for this program, or nothing. */
  readonly lastTyped: string;
  /** What a person types meanwhile goes in afterwards. */
  withKeyboard<T>(work: () => Promise<T>): Promise<T>;
  /** Keeps the screen as it is, since a full-screen program wipes it when told to end. */
  freeze(): void;
  /** Ends the program and all that it started. */
  end(): Promise<void>;
}

/** How Belay speaks to one running agent. Its adapter provides it. */
export interface AgentSession {
  /** Submits a message and nothing else, if `atPrompt` still holds when it is about to. Says whether it did. */
  send(text: string, atPrompt: () => boolean): Promise<boolean>;
  /** Ends the present turn, and leaves the agent running. */
  interrupt(): void;
  stop(): Promise<void>;
}

/** The keys that take a person's unsent text out of a CLI's prompt, and those that bring it back after a message. */
export type DraftKeys = (lastTyped: string) => { away: string[]; back: string[] };

const stash = '\x13';
/** Ctrl-S stashes the text, and it returns by itself. At an empty prompt it would bring back what the person stashed. */
export const stashDraft: DraftKeys = (lastTyped) => ({ away: lastTyped === stash ? [] : [stash], back: [] });

/** A CLI draws its prompt just after its stop hook returns, and takes keys that come together for a paste. */
const beforeKeysMs = 500;
const betweenKeysMs = 300;

/** Without its control characters, no text can end the paste early and type keys. */
const asPaste = (text: string) => `\x1b[200~${text.replace(/(?![\t\n])\p{Cc}/gu, '')}\x1b[201~`;

/** Straight after `@file` or `$`, Enter picks a completion, and after a backslash it begins a new line. */
const finished = (text: string) => `${text} `;

/** For a program with a prompt that takes a bracketed paste, and whose turn Esc ends. `apart` picks what to paste first, each alone. */
export const promptSession =
  (draftKeys: DraftKeys, apart = (_text: string): string[] => []) =>
  (terminal: SessionTerminal): AgentSession => {
    async function press(keys: string[]): Promise<void> {
      for (const key of keys) {
        terminal.write(key);
        await setTimeout(betweenKeysMs);
      }
    }
    return {
      async send(text, atPrompt) {
        await setTimeout(beforeKeysMs);
        return terminal.withKeyboard(async () => {
          if (!atPrompt()) return false;
          const { away, back } = terminal.lastTyped ? draftKeys(terminal.lastTyped) : { away: [], back: [] };
          await press([...away, ...[...apart(text), finished(text)].map(asPaste)]);
          if (!atPrompt()) return true;
          terminal.write('\r');
          if (back.length > 0) await press(['', ...back]);
          return true;
        });
      },
      interrupt: () => terminal.write('\x1b'),
      stop() {
        terminal.freeze();
        return terminal.end();
      },
    };
  };
