import { routeEnvironment, routeRemotes } from '../../workspaces/remotes/route.ts';
import { openDoors } from '../agent-api/doors.ts';
import { followActivity } from '../agents/activity.ts';
import { followPushes } from '../agents/after-push.ts';
import { followEndings } from '../agents/consequences.ts';
import { followCutTurns } from '../agents/cut-turns.ts';
import { createEnclosures } from '../agents/enclosures.ts';
import { followUserBranches } from '../agents/follow-branches.ts';
import { createInbox } from '../agents/inbox.ts';
import { createLaunch } from '../agents/launch.ts';
import { createLifecycle } from '../agents/lifecycle.ts';
import { letPagesThrough } from '../agents/pages.ts';
import { createRunner } from '../agents/runner.ts';
import { createSandboxes } from '../agents/sandboxes.ts';
import { createTerminals } from '../agents/terminals.ts';
import { recordWaits } from '../agents/waits.ts';
import { createWatch } from '../agents/watch.ts';
import { setUpGh } from '../github/broker.ts';
import { createPulls } from '../github/pulls/pulls.ts';
import { startingPointOf } from '../github/starting-point.ts';
import { createDispatch } from '../pipeline/dispatch.ts';
import { createChecks } from '../review/gates/checks.ts';
import { stopGate } from '../review/gates/stop-gate.ts';
import type { Stores } from './open-stores.ts';
import type { WiredPipeline } from './wire-pipeline.ts';

export type WiredAgents = ReturnType<typeof wireAgents>;

/** The third step: where agents run, and how they reach the pipeline. */
export function wireAgents(stores: Stores, { stages, guards, dispatch, queue, limits, factsOf }: WiredPipeline) {
  const withEnclosure = createEnclosures({
    ...stores,
    dispatch,
    brokered: async (id, socketDir) => ({
      ...(await routeEnvironment(stores.agents.makerOf(id).workspace)),
      ...(await setUpGh(id, socketDir, stores)),
    }),
  });
  const checks = createChecks({ ...stores, withEnclosure });
  // What agents ask themselves also meets the stop gate, whose checks ask the pipeline for their hosts.
  const agentDispatch = createDispatch(stages, [...guards, stopGate({ ...stores, checks })], queue);
  const { agents, ledger, policies } = stores;
  const hindranceOf = (id: string) =>
    stages.halted() ?? ledger.unwritable() ?? policies.for(agents.get(id).repo).problem;
  const withSandbox = createSandboxes(
    withEnclosure,
    (id) => openDoors(id, { ...stores, limits, hindranceOf, dispatch: agentDispatch }),
    (id, serviceUrl) => routeRemotes(agents.makerOf(id).workspace, `${serviceUrl}/git`),
  );
  const terminals = createTerminals(stores);
  const runner = createRunner({ ...stores, terminals, withSandbox, dispatch, queue });
  const inbox = createInbox({ ...stores, sessionOf: runner.sessionOf });
  letPagesThrough({ ...stores, factsOf });
  followPushes({ ...stores, withEnclosure });
  stores.events.on('agent.changed-state', ({ agent }) => followUserBranches(agents, agent));
  followCutTurns({ ...stores, inbox, dispatch });
  recordWaits(stores);
  followActivity({ ...stores, taskOf: runner.taskOf });
  return {
    checks,
    agentDispatch,
    withSandbox,
    terminals,
    runner,
    inbox,
    endings: followEndings({ ...stores, inbox }),
    launch: createLaunch({
      ...stores,
      startingPointOf: (repo, launch) => startingPointOf(stores.github, repo, launch),
      runner,
    }),
    lifecycle: createLifecycle({ ...stores, runner, inbox, terminals, queue }),
    pulls: createPulls({ ...stores, inbox }),
    watch: createWatch(stores),
  };
}
