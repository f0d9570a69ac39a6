import { setMaxListeners } from 'node:events';
import { userInfo } from 'node:os';
import packageJson from '../package.json' with { type: 'json' };
import type { ControlEvent } from '../protocol/control.ts';
import { probeSandbox } from '../workspaces/sandbox/probe.ts';
import { landChange } from './actions/land-change.ts';
import { pushChange } from './actions/push-change.ts';
import { runOnHost } from './actions/run-on-host.ts';
import { createActivity } from './agents/activity.ts';
import { createLifecycle } from './agents/lifecycle.ts';
import { openAgentRecords } from './agents/records.ts';
import { createRedactors } from './agents/redactors.ts';
import { createRunner } from './agents/run.ts';
import { createSites } from './agents/sites.ts';
import { createTerminals } from './agents/terminals.ts';
import { createWatch } from './agents/watch.ts';
import { followEndings } from './approvals/consequences.ts';
import { createDiffs } from './approvals/diffs.ts';
import { queuePolicyChanges } from './approvals/policy-changes.ts';
import { createQueue } from './approvals/queue.ts';
import { settleAfterStop } from './approvals/settle.ts';
import { claimFolder } from './claim-folder.ts';
import { agentHandlers } from './control/agents.ts';
import { createClients, type Session } from './control/clients.ts';
import { diffHandlers } from './control/diff.ts';
import { evidenceHandlers } from './control/evidence.ts';
import type { Handlers } from './control/handlers.ts';
import { queueHandlers } from './control/queue.ts';
import { serveControl } from './control/socket.ts';
import { terminalHandlers } from './control/terminals.ts';
import type { Core } from './core.ts';
import { controlSocket } from './data-folder.ts';
import { Refusal } from './dispatch/action.ts';
import { createDispatch } from './dispatch/dispatch.ts';
import { createJudge } from './dispatch/judge.ts';
import type { Parts } from './dispatch/parts.ts';
import { redactionGuard } from './dispatch/redaction.ts';
import { openReservations } from './dispatch/reservations.ts';
import { examine } from './doctor.ts';
import { every } from './every.ts';
import { configuredHosts } from './gateway/network/configured-hosts.ts';
import { mirrorHosts } from './gateway/network/mirrors.ts';
import { openLedger } from './ledger/ledger.ts';
import { createLimits } from './limits/limits.ts';
import { openPolicies } from './policy/policies.ts';
import { openSettings } from './settings.ts';
import { openStore } from './store/open.ts';
import { userEnvironment } from './user-env.ts';

export interface Supervisor {
  connect(send: (event: ControlEvent) => void): Session;
  /** Interrupts every agent, and gives up the data folder. */
  close(): Promise<void>;
}

export async function startSupervisor({ home, env }: { home: string; env: NodeJS.ProcessEnv }): Promise<Supervisor> {
  const folder = claimFolder(home);
  try {
    const { connect, close } = await wire(folder.home, env);
    let closed: Promise<void> | undefined;
    return { connect, close: () => (closed ??= close().finally(folder.release)) };
  } catch (error) {
    folder.release();
    throw error;
  }
}

async function wire(home: string, env: NodeJS.ProcessEnv): Promise<Supervisor> {
  const clients = createClients();
  const { changed } = clients;
  const settingsFile = openSettings(home, () => changed('settings'));
  const settings = settingsFile.get;
  const db = openStore(home);
  const [userEnv, policies] = await Promise.all([userEnvironment(env), openPolicies({ home, changed })]);
  const ledger = openLedger({ db, home, settings, changed });
  const agents = openAgentRecords(db, home, changed);
  const redactorOf = createRedactors(agents);
  const mirrors = mirrorHosts(userEnv);
  const { judge } = createJudge(home, policies, agents, () => configuredHosts(settings().network, mirrors));
  const halted = () => ledger.broken();

  const parts: Parts = {
    ...{ db, ledger, agents, redactorOf, judge, reservations: openReservations(db) },
    ...{ performers: {}, guards: [], observers: [] },
    refuseIfHalted() {
      const why = halted();
      if (why) throw new Refusal('belay.halted', `Belay has stopped all actions. ${why}`);
    },
  };
  const queue = createQueue(parts, changed);
  const dispatch = createDispatch(parts, queue);
  const limits = createLimits({ db, settings, dispatch, changed });
  const terminals = createTerminals(parts);
  const atSite = createSites({
    ...{ home, agents, settings, userEnv, dispatch },
    hooksOf: (id) => ({
      workspace: agents.makerOf(id).workspace,
      calledIn: () => activity.calledIn(id),
      needsPerson: () => activity.needsPerson(id),
      cost: (usd) => limits.cost(id, usd),
    }),
  });
  const core: Core = { ...parts, home, queue, dispatch, terminals, atSite, settings, userEnv, changed };

  const runner = createRunner(core);
  const lifecycle = createLifecycle(core, runner);
  const activity = createActivity(core, runner);
  const watch = createWatch(core);
  const diffs = createDiffs(core, activity.tell);
  followEndings(core, activity.tell);

  const pusher = pushChange(userEnv);
  Object.assign(parts.performers, {
    'change.land': landChange(pusher),
    'change.push': pusher,
    'host.run': runOnHost(userEnv, redactorOf),
  } satisfies Parts['performers']);
  parts.guards.push(limits.guard, redactionGuard(redactorOf));
  parts.observers.push(limits.observer, watch.observer, diffs.observer, activity.observer);

  const handlers = {
    ...agentHandlers(core, { lifecycle, watch, diffs, settingsFile }),
    ...terminalHandlers(core),
    ...queueHandlers(core, { diffs, gates: { resultsOf: () => [], pass: async () => {} }, reportOf: async () => null }),
    ...diffHandlers(agents),
    ...evidenceHandlers({ ledger }),
    status: async () => ({
      ...{ version: packageJson.version, home, checker: userInfo().username },
      ...{ paused: limits.paused(), halted: halted(), sandbox: await probeSandbox() },
    }),
    pause: ({ paused }) => limits.setPaused(paused),
    doctor: () => examine(userEnv),
    'settings.get': settings,
    'settings.set': settingsFile.set,
    'usage.list': limits.usage,
  } as unknown as Handlers;

  await lifecycle.recover();
  for (const row of await settleAfterStop(parts, queue))
    await diffs.propose(row.agent, queue.view(row).message ?? undefined);

  const connect: Supervisor['connect'] = (send) => clients.connect(handlers, send);
  const stopServing = await serveControl(controlSocket(home), connect);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const chores = [
    every(1000, closing.signal, diffs.voidEdited),
    every(1000, closing.signal, () => queuePolicyChanges(core, policies)),
    every(3000, closing.signal, watch.look),
    every(2000, closing.signal, terminals.save),
    every(5000, closing.signal, queue.expire),
    every(5000, closing.signal, agents.flush),
  ];

  return {
    connect,
    async close() {
      closing.abort();
      stopServing();
      await Promise.all([runner.stopAll(), ...[...terminals.shells.values()].map((shell) => shell.end()), ...chores]);
      await Promise.all([terminals.save(), diffs.settled()]);
      await ledger.close();
      db.close();
    },
  };
}
