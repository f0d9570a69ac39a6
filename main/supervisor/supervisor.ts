import { setMaxListeners } from 'node:events';
import { stopReadingWorktrees } from '../../workspaces/git.ts';
import { followUserBranches } from '../agents/follow-branches.ts';
import { createUpkeep } from '../agents/upkeep.ts';
import { type Connect, createClients } from '../checker-api/clients.ts';
import { createOwnersOnly } from '../checker-api/owners-only.ts';
import { serveControl } from '../checker-api/socket.ts';
import { createWebDoor } from '../checker-api/web/door.ts';
import { controlSocket } from '../config/data-folder.ts';
import { type Log, openLog } from '../config/log.ts';
import { createCanaries } from '../health/canaries.ts';
import { createNotifier } from '../notify/notifier.ts';
import type { Dispatch } from '../pipeline/action.ts';
import { settleAfterStop } from '../queue/settle.ts';
import { waitWhileCalm } from './calm.ts';
import { type Chore, repeat } from './chores.ts';
import { claimFolder } from './claim-folder.ts';
import { openStores } from './open-stores.ts';
import { wireAgents } from './wire-agents.ts';
import { wireBacklog } from './wire-backlog.ts';
import { wireHandlers } from './wire-handlers.ts';
import { wirePipeline } from './wire-pipeline.ts';
import { wireReview } from './wire-review.ts';

/** How long git may still spend on an agent's files once Belay is quitting. */
const lastReadMs = 10_000;

export interface Supervisor {
  connect: Connect;
  /** The pipeline that every door leads to. */
  dispatch: Dispatch;
  /** Interrupts every agent, and gives up the data folder. */
  close(): Promise<void>;
  /** Settles when a checker has asked it to quit. The process that runs it then calls `close`. */
  quitAsked: Promise<void>;
}

/** `env` is the user's login environment. */
export async function startSupervisor({
  home,
  env,
  log,
}: {
  home: string;
  env: NodeJS.ProcessEnv;
  log?: Log;
}): Promise<Supervisor> {
  const folder = claimFolder(home);
  try {
    const { close, ...doors } = await wire(folder.home, env, log ?? openLog(folder.home));
    let closed: Promise<void> | undefined;
    return { ...doors, close: () => (closed ??= close().finally(folder.release)) };
  } catch (error) {
    folder.release();
    throw error;
  }
}

/** Each step is given only what the steps before it have made. */
async function wire(home: string, userEnv: NodeJS.ProcessEnv, log: Log): Promise<Supervisor> {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const quit = Promise.withResolvers<void>();

  const stores = await openStores(home, userEnv, log, signal);
  const pipeline = wirePipeline(stores);
  const running = wireAgents(stores, pipeline);
  const reviewing = wireReview(stores, pipeline, running, signal);
  const backlog = wireBacklog(stores, pipeline, running, reviewing, signal);
  const { withSandbox, runner, terminals } = running;
  const { review } = reviewing;
  const canaries = createCanaries({ ...stores, withSandbox, board: pipeline.board, closing: signal });
  const upkeep = createUpkeep({ ...stores, inbox: running.inbox });
  const web = createWebDoor({ ...stores, connect: (send, checker) => connect(send, checker) });
  const { halted } = pipeline.stages;
  const notifier = createNotifier({ ...stores, halted, reconcile: review.reconcile, webUrl: web.url, closing: signal });
  const handlers = wireHandlers(stores, pipeline, running, reviewing, backlog, {
    canaries,
    web,
    notifier,
    upkeep,
    quit: quit.resolve,
  });
  const connect: Connect = createClients(handlers, stores.events, createOwnersOnly(stores));

  await running.lifecycle.recover();
  await settleAfterStop({ ...pipeline, approvals: stores.approvals, proposeAgain: review.proposeAgain });
  running.endings.reconcile();
  review.resume();
  backlog.rounds.resume();

  await web.open();
  const stopServing = await serveControl(controlSocket(home), connect);
  const chores: Chore[] = [
    { name: 'Comparing diffs with their worktrees', pauseMs: 1000, work: review.reconcileDue },
    { name: 'Queueing policy changes', pauseMs: 1000, work: reviewing.queuePolicyChanges },
    { name: 'Working through the backlog', pauseMs: 1000, work: backlog.rounds.round },
    { name: 'Sending notifications', pauseMs: 500, work: notifier.look },
    { name: 'Serving browsers', pauseMs: 1000, work: web.follow },
    { name: 'Firing the canaries', pauseMs: 2000, work: canaries.fireIfDue },
    { name: 'Saving screens', pauseMs: 2000, work: terminals.save },
    { name: 'Looking at worktrees', pauseMs: 3000, work: () => running.watch.look(signal) },
    { name: "Following the user's branches", pauseMs: 3000, work: () => followUserBranches(stores.agents) },
    { name: 'Reading pull requests', pauseMs: 1000, work: () => running.pulls.pollDue(signal) },
    { name: 'Expiring approvals', pauseMs: 5000, work: pipeline.queue.expire },
    { name: 'Tending workspaces', pauseMs: 500, work: upkeep.tend },
    { name: 'Forgetting spent keys', pauseMs: 3_600_000, work: () => stores.reservations.prune(signal) },
    { name: 'Saving agents', pauseMs: 5000, work: stores.agents.flush },
  ];
  const isAnyAtWork = () => stores.agents.all().some(({ state }) => state === 'starting' || state === 'working');
  const whileCalm = waitWhileCalm(stores.events, isAnyAtWork, signal);
  const repeating = chores.map((chore) => repeat(chore, signal, log, whileCalm));

  return {
    connect,
    dispatch: running.agentDispatch,
    quitAsked: quit.promise,
    async close() {
      closing.abort();
      stopServing();
      await web.close();
      const impatience = setInterval(stopReadingWorktrees, lastReadMs).unref();
      await backlog.rounds.close();
      await Promise.all([runner.interruptAll(), terminals.endShells(), ...repeating]);
      await Promise.all([terminals.save(), review.close(), upkeep.settled()]);
      clearInterval(impatience);
      stores.agents.flush();
      await stores.ledger.close();
      stores.db.close();
    },
  };
}
