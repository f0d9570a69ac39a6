import { readFileSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TerminalId } from '../../protocol/agents.ts';
import type { RedactorOf } from '../policy/secrets.ts';
import type { AgentRecords } from './records.ts';
import { Terminal } from './terminal.ts';

/** The screens of running agents matter only after a crash. They take turns, and are saved with little history. */
const whileRunning = { atOnce: 4, lines: 100 };

export type Terminals = ReturnType<typeof createTerminals>;

/** Each agent's terminal and shell. An agent's last screen is kept on disk, and in memory only while it is used. */
export function createTerminals({ agents, redactorOf }: { agents: AgentRecords; redactorOf: RedactorOf }) {
  const screens = new Map<string, Terminal>();
  const shells = new Map<string, Terminal>();
  const fileOf = (agent: string) => join(agents.makerOf(agent).workspace.root, 'screen');
  let saving = Promise.resolve();

  /** A screen that cannot be read must not keep its agent from starting or ending. */
  function savedScreen(agent: string): string {
    try {
      return readFileSync(fileOf(agent), 'utf8');
    } catch {
      return '';
    }
  }

  async function saveScreen(agent: string, terminal: Terminal): Promise<void> {
    const { values } = await redactorOf(agent);
    terminal.dirty = false;
    terminal.savedAt = performance.now();
    const text = await terminal.saved(values, terminal.alive ? whileRunning.lines : undefined);
    await writeFile(`${fileOf(agent)}.new`, text, { mode: 0o600 });
    await rename(`${fileOf(agent)}.new`, fileOf(agent));
  }

  async function saveAll(): Promise<void> {
    const running = [...screens.values()].filter(({ alive, dirty }) => alive && dirty);
    const waiting = new Set(running.sort((a, b) => a.savedAt - b.savedAt).slice(whileRunning.atOnce));
    for (const [agent, terminal] of screens) {
      if (terminal.dirty && !waiting.has(terminal) && agents.find(agent)) {
        await saveScreen(agent, terminal).catch(({ code }: NodeJS.ErrnoException) => {
          // On a full disk it stays in memory for the next round. A deleted workspace has no place for it.
          terminal.dirty ||= code !== 'ENOENT';
        });
      }
      const state = agents.find(agent)?.state;
      if (terminal.inUse || terminal.dirty || state === 'starting') continue;
      terminal.dispose();
      screens.delete(agent);
    }
  }

  return {
    of({ agent, shell }: TerminalId): Terminal {
      const { id } = agents.get(agent);
      const kept = shell ? shells : screens;
      const known = kept.get(id);
      if (known) return known;
      const terminal = new Terminal();
      kept.set(id, terminal);
      const saved = shell ? '' : savedScreen(id);
      if (saved) terminal.restore(saved);
      return terminal;
    },
    endShell: async (agent: string) => shells.get(agent)?.end(),
    endShells: () => Promise.all([...shells.values()].map((shell) => shell.end())),
    save: () => (saving = saving.then(saveAll)),
  };
}
