import type { Workspace } from '../../../../workspaces/workspace.ts';

/** What Codex's hooks do not say, and Belay must keep count of while it runs. */
interface Session {
  subagents: Set<string>;
  /** The main agent has stopped, and its turn ends with the last subagent's. */
  stopped: { message: unknown } | null;
  /** Calls that wait for their verdict. */
  calls: Set<Promise<unknown>>;
}

const sessions = new Map<string, Session>();

export const sessionOf = ({ id }: Workspace): Session => {
  const session = sessions.get(id) ?? { subagents: new Set(), stopped: null, calls: new Set() };
  sessions.set(id, session);
  return session;
};

export const forgetSession = ({ id }: Workspace): void => void sessions.delete(id);

/** In code mode a script yields to the model while one of its calls is still held. */
export async function callsDecided(workspace: Workspace): Promise<void> {
  const { calls } = sessionOf(workspace);
  while (calls.size > 0) await Promise.allSettled(calls);
}
