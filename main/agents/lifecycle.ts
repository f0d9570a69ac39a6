import { type Checker, identityOf } from '../../protocol/checker.ts';
import type { ReceiptFields } from '../../protocol/receipts.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { archive, deleteWorkspace, restoreArchive } from '../../workspaces/archive.ts';
import { removeWorkspace, workspaceProblem } from '../../workspaces/create.ts';
import { listPaths } from '../../workspaces/files.ts';
import { withLock } from '../../workspaces/locks.ts';
import { mirror } from '../../workspaces/mirror.ts';
import { unlandedWork } from '../../workspaces/unlanded.ts';
import { adapterFor } from '../adapters/index.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { recordEvent } from '../ledger/record-event.ts';
import type { Approvals } from '../queue/approvals.ts';
import type { LineTable } from '../queue/line-table.ts';
import type { Queue } from '../queue/queue.ts';
import type { Events } from '../store/events.ts';
import { firstMessageOf } from './attachments.ts';
import type { Inbox } from './inbox.ts';
import { requireSandbox } from './launch.ts';
import type { AgentRecord } from './record.ts';
import type { AgentRecords } from './records.ts';
import type { Runner } from './runner.ts';
import type { AgentStates } from './state.ts';
import type { Terminals } from './terminals.ts';

const goOn = 'Belay stopped in the middle of your turn. Check what your last step did before you repeat it, and go on.';

interface LifecycleNeeds {
  agents: AgentRecords;
  states: AgentStates;
  runner: Runner;
  inbox: Pick<Inbox, 'carry'>;
  terminals: Pick<Terminals, 'endShell'>;
  approvals: Pick<Approvals, 'pending'>;
  table: Pick<LineTable, 'has'>;
  queue: Pick<Queue, 'end'>;
  ledger: Ledger;
  events: Events;
  setupOf(repo: string): string;
  userEnv: NodeJS.ProcessEnv;
}

type RecordAct = (reason: string, summary: string, point?: ReceiptFields['point']) => void;

export type Lifecycle = ReturnType<typeof createLifecycle>;

/** What a checker does with an agent that exists. */
export function createLifecycle(needs: LifecycleNeeds) {
  const { agents, states, runner, ledger } = needs;

  /** One step at a time for each agent, on its record as it is by then. With no checker, it is Belay's own. */
  const step =
    <T>(work: (record: AgentRecord, recordAct: RecordAct, checker: Checker | null) => Promise<T>) =>
    (nameOrId: string, checker: Checker | null): Promise<T> => {
      const { id, name, stage } = agents.get(nameOrId);
      if (stage === 'making')
        throw new Refusal('agent.making', `${name}'s workspace is still being made. Try again in a moment.`);
      const recordAct: RecordAct = (reason, summary, point = 'startup') =>
        recordEvent(ledger, { identity: checker ? identityOf(checker) : 'system', agent: id, point, reason, summary });
      return withLock('lifecycle', id, () => {
        if (agents.get(id).deleted) throw new Refusal('agent.unknown', `${name} was deleted.`);
        return work(agents.get(id), recordAct, checker);
      });
    };

  async function putAway(id: string): Promise<string> {
    agents.update(id, { unfinished: 'archive' });
    try {
      const ref = await archive(agents.makerOf(id).workspace);
      const waiting = needs.approvals.pending(id).filter(({ held }) => !held.proposal);
      needs.queue.end(waiting, { cause: 'agent-archived' });
      states.apply(id, 'archived');
      return ref;
    } finally {
      agents.update(id, { unfinished: undefined });
    }
  }

  /** Setup does not run again, since it could overwrite the agent's work. Gives what the agent then has to know. */
  async function bringBack(id: string): Promise<string | null> {
    agents.update(id, { unfinished: 'restore' });
    try {
      const removed = await restoreArchive(agents.makerOf(id).workspace);
      states.apply(id, 'restored');
      if (removed.length === 0) return null;
      const setup = needs.setupOf(agents.get(id).repo);
      const notice = `Archiving removed ${listPaths(removed)}. Install or build again what is needed.`;
      return setup ? `${notice} The setup command, which does not run again, is: ${setup}` : notice;
    } finally {
      agents.update(id, { unfinished: undefined });
      void needs.events.emit('worktree.changed', { agent: id });
    }
  }

  async function discard(id: string): Promise<void> {
    await removeWorkspace(agents.makerOf(id).workspace);
    agents.remove(id);
  }

  async function erase(id: string): Promise<void> {
    agents.update(id, { unfinished: 'delete' });
    try {
      needs.queue.end(needs.approvals.pending(id), { cause: 'agent-archived', note: 'Its agent was deleted.' });
      await deleteWorkspace(agents.makerOf(id).workspace);
      agents.update(id, { deleted: true, inbox: [] });
    } finally {
      agents.update(id, { unfinished: undefined });
    }
  }

  /** What deleting an archived agent would lose, as a sentence. Null if nothing. */
  function lossOf({ id, name, archived, target }: AgentRecord): Promise<string | null> {
    if (!archived)
      throw new Refusal(
        'agent.not-archived',
        `${name} is not archived. Archive it first, with \`belay archive ${name}\`.`,
      );
    return unlandedWork(agents.makerOf(id).workspace).then(
      (work) => work && `${name} has work that is not on ${target}: ${work}.`,
      ({ message }: Error) => `Belay can't tell whether the work of ${name} has landed. ${message}`,
    );
  }

  return {
    stop: step(async ({ id, name, state }, recordAct) => {
      // A full disk must not keep anyone from stopping an agent.
      if (states.isLive(id) || state === 'interrupted')
        ledger.eventually(`the stop of ${id}`, () => recordAct('agent.stopped', `Stopped ${name}`, 'shutdown'));
      await runner.stop(id);
      states.apply(id, 'stopped');
      await mirror(agents.makerOf(id).workspace).catch(() => {});
    }),

    /** Ends the CLI of an agent that has nothing to do, if that still holds once it is this step's turn. */
    park: (nameOrId: string, isDue: () => boolean) =>
      step(async ({ id }) => {
        if (!isDue()) return;
        await runner.park(id);
        if (agents.get(id).state === 'interrupted' && isDue()) states.apply(id, 'parked');
      })(nameOrId, null),

    interrupt: step(async ({ id, name, state }, recordAct) => {
      const session = runner.sessionOf(id);
      if (!session || state !== 'working') throw new Refusal('agent.at-rest', `${name} is not in a turn.`);
      recordAct('agent.turn-interrupted', `Interrupted the turn of ${name}`, 'input');
      session.interrupt();
    }),

    resume: step(async ({ id, name, archived, launch, sessionId, midTurn }, recordAct) => {
      if (archived)
        throw new Refusal('agent.archived', `${name} is archived. Restore it first, with \`belay restore ${name}\`.`);
      if (states.isLive(id)) throw new Refusal('agent.running', `${name} is already running.`);
      const problem = await workspaceProblem(agents.makerOf(id).workspace);
      if (problem) throw new Error(problem);
      const adapter = adapterFor(launch.agent);
      await adapter.check({ ...launch, userEnv: needs.userEnv });
      if (launch.sandbox) await requireSandbox();
      recordAct('agent.resumed', `Resumed ${name}`);
      const conversing = adapter.abilities.converses && sessionId !== null;
      await runner.start(
        id,
        conversing ? needs.inbox.carry(id, midTurn ? [goOn] : []) : firstMessageOf(agents.get(id)),
      );
    }),

    archive: step(async ({ id, name, archived }, recordAct, checker) => {
      if (archived) throw new Refusal('agent.archived', `${name} is already archived.`);
      // Belay archives by itself only what is no longer wanted.
      const approved = checker && needs.approvals.pending(id).find((row) => needs.table.has(row.id));
      if (approved)
        throw new Refusal(
          'agent.in-line',
          `${name}'s diff is approved and has not landed yet. Archive it afterwards, or first take the yes back with \`belay withdraw ${approved.id}\`.`,
        );
      await Promise.all([runner.stop(id), needs.terminals.endShell(id)]);
      recordAct('agent.archived', `Archived ${name}`, 'shutdown');
      return { ref: await putAway(id) };
    }),

    restore: step(async ({ id, name, archived }, recordAct) => {
      if (!archived) throw new Refusal('agent.not-archived', `${name} is not archived.`);
      recordAct('agent.restored', `Restored ${name}`);
      const notice = await bringBack(id);
      if (notice) runner.say(id, notice);
      return notice;
    }),

    unlanded: step(lossOf),

    delete: (nameOrId: string, force: boolean, checker: Checker | null) =>
      step(async (record, recordAct) => {
        const { id, name } = record;
        const loss = await lossOf(record);
        if (loss && !force)
          throw new Refusal('agent.unlanded', `${loss} To lose it, use \`belay delete ${name} --force\`.`);
        // A reviewing agent's files are a copy of another's diff.
        const remark = loss && !record.reviews ? ', with work that had not landed' : '';
        recordAct('agent.deleted', `Deleted ${name}${remark}`, 'shutdown');
        await erase(id);
      })(nameOrId, checker),

    /** At start: whatever was running has died with the last supervisor. */
    async recover(): Promise<void> {
      for (const { id, name, stage, unfinished } of agents.all()) {
        if (stage !== 'making' && states.isLive(id)) {
          const summary = 'Interrupted: Belay stopped';
          recordEvent(ledger, { agent: id, point: 'shutdown', decision: 'warn', reason: 'agent.interrupted', summary });
          states.apply(id, 'interrupted');
        }
        const mend =
          stage === 'making'
            ? discard
            : unfinished && { archive: putAway, restore: bringBack, delete: erase }[unfinished];
        // One workspace must not keep Belay from opening the others.
        await mend?.(id).catch(({ message }: Error) =>
          states.apply(id, 'failed', { problem: `Belay stopped while it changed ${name}'s workspace. ${message}` }),
        );
      }
    },
  };
}
