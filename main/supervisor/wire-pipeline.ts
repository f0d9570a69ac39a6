import { changePolicy } from '../actions/change-policy.ts';
import { runOnHost } from '../actions/run-on-host.ts';
import { searchMemory } from '../actions/search-memory.ts';
import { writeMemory } from '../actions/write-memory.ts';
import { withWallNotes } from '../agents/wall-notes.ts';
import { proposeTask } from '../backlog/follow-up.ts';
import { createIntake } from '../backlog/intake.ts';
import { briefUnattended } from '../backlog/questions.ts';
import { onlyReading } from '../backlog/reviewer/only-reading.ts';
import { createTaskLife } from '../backlog/task-life.ts';
import { writeToGitHub } from '../github/gateway/forward.ts';
import { createCanaryBoard } from '../health/canary-board.ts';
import { createLimits } from '../limits/limits.ts';
import { createGrounding } from '../memory/grounding/sources.ts';
import { openNotes } from '../memory/notes.ts';
import { noteProblem, recallAtStart } from '../memory/recall.ts';
import { createDispatch } from '../pipeline/dispatch.ts';
import { createJudge } from '../pipeline/judge.ts';
import { redactionGuard } from '../pipeline/redaction.ts';
import type { Stages } from '../pipeline/stages.ts';
import { createApprove } from '../queue/approve.ts';
import { createQueue } from '../queue/queue.ts';
import { fileReport } from '../review/file-report.ts';
import { landChange } from '../review/land-change.ts';
import { pushChange } from '../review/push-change.ts';
import { openReports } from '../review/reports.ts';
import type { Stores } from './open-stores.ts';

export type WiredPipeline = ReturnType<typeof wirePipeline>;

/** The second step: the pipeline with all that it performs, and the queue. */
export function wirePipeline(stores: Stores) {
  const {
    home,
    userEnv,
    db,
    ledger,
    events,
    changed,
    settings,
    policies,
    reservations,
    approvals,
    agents,
    redactorOf,
  } = stores;
  const { makerOf } = agents;
  const notes = openNotes({
    db,
    ledger,
    changed,
    redactorOf,
    nameOf: (id) => agents.find(id)?.name,
    presentMaker: (id) => (agents.find(id)?.archived === false ? makerOf(id) : undefined),
  });
  const reports = openReports({
    db,
    makerOf,
    redactorOf,
    changed,
    ground: createGrounding(ledger, noteProblem(notes)),
  });
  const { judge, factsOf, openHosts } = createJudge({ home, policies, settings, userEnv, grantsOf: agents.get });
  const board = createCanaryBoard(changed);
  const life = createTaskLife(stores);
  const addTasks = createIntake({ ...stores, life });
  const pusher = pushChange(stores);

  const stages: Stages = {
    ledger,
    events,
    reservations,
    redactorOf,
    makerOf,
    judge: onlyReading(agents, judge),
    taint: (id, taints) => agents.include(id, 'taints', taints),
    halted: () => ledger.broken() ?? board.halted(),
    contextFor: briefUnattended(
      stores.attempts,
      withWallNotes(
        stores,
        recallAtStart(notes, (id, count) => agents.update(id, { notesGiven: agents.get(id).notesGiven + count })),
      ),
    ),
    performers: {
      'change.land': landChange(pusher, stores),
      'change.push': pusher,
      'github.write': writeToGitHub(stores.github.send),
      'host.run': runOnHost(stores),
      'memory.search': searchMemory(notes),
      'memory.write': writeMemory(notes, redactorOf),
      'policy.change': changePolicy({ policies }),
      report: fileReport(reports),
      'task.propose': proposeTask({ ...stores, addTasks }),
    },
  };
  const queue = createQueue({ ...stores, inboxOf: (id) => agents.get(id).inbox }, stages);
  const limits = createLimits({ db, settings, changed });
  events.on('action.recorded', ({ action }) => limits.count(action));
  events.on('action.put-off', ({ agent, key }) => limits.excuse(agent, key));
  events.on('agent.stalled', ({ agent }) => limits.excuse(agent));
  events.on('area.changed', ({ area }) => area === 'settings' && limits.reconsider());
  const guards = [limits.guard, redactionGuard(redactorOf)];
  const dispatch = createDispatch(stages, guards, queue);
  const approve = createApprove(stages, approvals, queue, stores.votes);
  return {
    stages,
    life,
    addTasks,
    guards,
    dispatch,
    queue,
    approve,
    limits,
    notes,
    reports,
    board,
    factsOf,
    openHosts,
  };
}
