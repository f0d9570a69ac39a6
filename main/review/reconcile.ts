import type { Change } from '../../protocol/diff.ts';
import type { RemoteBranch } from '../../protocol/github.ts';
import { isRefusal } from '../../protocol/refusal.ts';
import { forgetDeaths, unlessFatal } from '../../workspaces/attempts.ts';
import { changedPaths, planChange } from '../../workspaces/change.ts';
import { listPaths } from '../../workspaces/files.ts';
import { withLock } from '../../workspaces/locks.ts';
import { claimedCommit } from '../../workspaces/private-repository.ts';
import { isMereCheckout } from '../../workspaces/remotes/published.ts';
import { planPush } from '../../workspaces/remotes/push-base.ts';
import { targetTip } from '../../workspaces/repository.ts';
import { snapshot } from '../../workspaces/snapshot.ts';
import { applyExactly } from '../../workspaces/trees.ts';
import { adapterFor } from '../adapters/index.ts';
import type { Inbox } from '../agents/inbox.ts';
import type { AgentRecord } from '../agents/record.ts';
import type { AgentRecords } from '../agents/records.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Stalls } from '../limits/stalls.ts';
import { type ApprovalRow, type Approvals, changeOf, diffKinds, messageOf } from '../queue/approvals.ts';
import type { LineTable } from '../queue/line-table.ts';
import type { Queue } from '../queue/queue.ts';
import { explained } from '../store/failure.ts';
import { digest } from '../store/fingerprint.ts';
import { presentCommits } from './diff-action.ts';
import { problems } from './problems.ts';
import { usualBranch } from './push-plan.ts';
import { type Restless, watchRestless } from './restless.ts';

export interface ReconcileNeeds {
  agents: Pick<AgentRecords, 'find' | 'makerOf' | 'update'>;
  approvals: Pick<Approvals, 'recent'>;
  table: Pick<LineTable, 'has'>;
  queue: Pick<Queue, 'end'>;
  inbox: Pick<Inbox, 'post' | 'isListening'>;
  ledger: Pick<Ledger, 'find' | 'unwritable'>;
  stalls: Pick<Stalls, 'of'>;
  propose(agent: string, message?: string, pushTo?: RemoteBranch): Promise<unknown>;
  hindrance(repo: string): string | null;
  onProblemChanged(): void;
}

interface Sighting {
  tree?: string;
  /** All that the last look turned on. While that stays the same, so does its finding. */
  conditions?: string;
  problem: string | null;
  restless: Restless;
}

function problemFrom({ name }: AgentRecord, error: unknown): string | null {
  if (isRefusal(error, 'work.fatal')) return problems.fatal(name, error.message);
  return isRefusal(error, 'change.empty') ? null : problems.unreadable(explained(error).message);
}

/** While an agent has a pull request open, its work is for that. */
function pullBranchOf({ pushesTo, pullRequest, launch }: AgentRecord): RemoteBranch | undefined {
  const isOpen = pullRequest ? pullRequest.state === 'open' || pullRequest.state === 'draft' : launch.pr;
  return isOpen && pushesTo ? pushesTo : undefined;
}

export type Reconciler = ReturnType<typeof createReconciler>;

/**
 * Holds one rule: an agent at rest with unreviewed work has a diff in the queue, or a problem that says why not.
 * It works from the tables and the worktree alone, so it is safe to run at any time, and any number of times.
 */
export function createReconciler(needs: ReconcileNeeds) {
  const { agents, approvals, table, queue, inbox, ledger } = needs;
  const sightings = new Map<string, Sighting>();
  const workspaceOf = (agent: string) => agents.makerOf(agent).workspace;

  function sightingOf(agent: string): Sighting {
    const sighting = sightings.get(agent) ?? { problem: null, restless: watchRestless() };
    sightings.set(agent, sighting);
    return sighting;
  }

  /** Whether two snapshots differ in nothing, or only in files that keep changing by themselves. */
  async function isSameWork(agent: string, earlier: string, tree: string, excused: string[] = []): Promise<boolean> {
    if (earlier === tree) return true;
    const restless = new Set([...sightingOf(agent).restless.paths(), ...excused]);
    if (restless.size === 0) return false;
    return (await changedPaths(workspaceOf(agent), earlier, tree)).every((path) => restless.has(path));
  }

  /** An agent can commit, reword or split without changing a file. */
  async function hasOtherCommits(row: ApprovalRow): Promise<boolean> {
    const { head, commits, parents } = changeOf(row) as Change;
    if (!head || head === (await claimedCommit(workspaceOf(row.agent), 'HEAD'))) return false;
    return String(commits) !== String((await presentCommits(agents.makerOf(row.agent), needs, parents)).commits);
  }

  /** Why a pending diff is no longer the one to review, or null. */
  async function staleness(row: ApprovalRow, tree: string, tip: string, excused?: string[]) {
    const change = changeOf(row) as Change;
    if (!(await isSameWork(row.agent, change.snapshot, tree, excused)) || (await hasOtherCommits(row))) return 'edited';
    return row.kind === 'change.land' && !(await applyExactly(workspaceOf(row.agent), change, tip)) ? 'moved' : null;
  }

  /** A failed model call cut its turn short, and Belay will wake it. That shows as its problem meanwhile. */
  const isToGoOn = (agent: string) => Boolean(needs.stalls.of(agent)?.retryAt);

  const failedToShip = ({ id, state }: ApprovalRow) =>
    state === 'approved' && ledger.find({ approval: id }).some(({ outcome }) => outcome && outcome !== 'ok');

  /** A checker was asked, and something else than their answer took it from the queue. */
  const leftUnanswered = (row: ApprovalRow) =>
    ['moved', 'conflict'].includes(row.ending?.cause ?? '') || failedToShip(row);

  /** With no diff pending: proposes the work if a checker has yet to see it. Gives the problem if it cannot. */
  async function proposeUnseen(record: AgentRecord, tree: string, atRest: boolean, turnEnded: boolean) {
    const { id, name, repo, state } = record;
    const earlier = approvals.recent(id, ...diffKinds);
    const [last] = earlier;
    const holdsThis = (row?: ApprovalRow) => row && isSameWork(id, changeOf(row)?.snapshot ?? '', tree);
    const fellOut = last && leftUnanswered(last) && (await holdsThis(last));
    if (!atRest && !fellOut) return null;
    if (last?.state === 'approved' && !fellOut && (await holdsThis(last))) return null;
    if (!fellOut && (await isMereCheckout(workspaceOf(id), tree))) return null;
    const remote = pullBranchOf(record)?.remote;
    const pushTo = remote ? { remote, branch: await usualBranch(agents.makerOf(id), remote, needs) } : undefined;
    const plan = await (pushTo ? planPush(workspaceOf(id), pushTo) : planChange(workspaceOf(id)));
    if (plan.state === 'empty') return null;

    if (last?.state === 'rejected' && (await holdsThis(last)) && !(await hasOtherCommits(last))) {
      const answered = turnEnded || (record.lastTurnAt ?? '') > (last.ending?.at ?? '');
      if (!answered) return null;
      const { converses } = adapterFor(record.launch.agent).abilities;
      return converses ? problems.answeredWithoutEdit(name) : problems.ranWithoutEdit(name);
    }
    const sentBack = earlier.find((row) => row.state === 'rejected' && changeOf(row)?.snapshot === tree);
    // Commits that only lead back to it, such as a revert, do not make it new work.
    if (sentBack && sentBack !== last && !(await holdsThis(last))) return problems.backAtRejected(name);
    if (plan.state === 'conflict') {
      const conflictSent = digest([tree, plan.advice]);
      const isNews = record.conflictSent !== conflictSent && !record.inbox.includes(plan.advice);
      if (isNews) inbox.post(id, plan.advice);
      agents.update(id, { conflictSent });
      return (isNews || record.inbox.length > 0) && inbox.isListening(id)
        ? null
        : (plan.problem ?? problems.conflict(record, plan.paths));
    }
    // It is about to hear something, and will end another turn.
    if (!fellOut && record.inbox.length > 0 && inbox.isListening(id)) return null;
    if (!fellOut && isToGoOn(id)) return null;
    if (!fellOut && (state === 'failed' || (state === 'interrupted' && record.midTurn))) return problems.cutShort(name);
    const hindrance = needs.hindrance(repo) ?? ledger.unwritable();
    if (hindrance) return problems.hindered(hindrance);
    await needs.propose(id, (fellOut && last.state === 'approved' && messageOf(last)) || undefined, pushTo);
    return null;
  }

  async function look(record: AgentRecord, sighting: Sighting, turnEnded: boolean): Promise<string | null> {
    const { id, state, midTurn } = record;
    const atRest = turnEnded || (state === 'idle' ? !midTurn : state !== 'starting' && state !== 'working');
    const [last] = approvals.recent(id, ...diffKinds);
    if (!atRest || turnEnded) sighting.restless.forget();
    if (last && table.has(last.id)) return null;
    if (!atRest && !(last && (last.state === 'pending' || leftUnanswered(last)))) {
      sighting.tree = sighting.conditions = undefined;
      return null;
    }
    if (turnEnded) await forgetDeaths(workspaceOf(id), 'look');
    return unlessFatal(workspaceOf(id), 'look', () => compare(record, sighting, last, atRest, turnEnded));
  }

  async function compare(
    record: AgentRecord,
    sighting: Sighting,
    last: ApprovalRow | undefined,
    atRest: boolean,
    turnEnded: boolean,
  ) {
    const { id, state, repo } = record;
    const [tree, tip] = await Promise.all([snapshot(workspaceOf(id)), targetTip(workspaceOf(id))]);
    if (atRest && !turnEnded && sighting.tree && sighting.tree !== tree)
      sighting.restless.saw(await changedPaths(workspaceOf(id), sighting.tree, tree));
    sighting.tree = atRest ? tree : undefined;
    const restless = sighting.restless.paths();
    const head = await claimedCommit(workspaceOf(id), 'HEAD');
    // A push is approved well before it fails.
    const shipping = [last && failedToShip(last), pullBranchOf(record)];
    const outside = [head, needs.hindrance(repo), ledger.unwritable(), restless, shipping, isToGoOn(id)];
    const conditions = JSON.stringify([tree, tip, state, atRest, last?.id, last?.state, record.inbox.length, outside]);
    if (conditions === sighting.conditions && !turnEnded) return sighting.problem;
    sighting.conditions = undefined;

    const cause = last?.state === 'pending' ? await staleness(last, tree, tip) : null;
    if (last && table.has(last.id)) return null;
    if (last && cause) queue.end([last], { cause });
    const problem = last?.state === 'pending' && !cause ? null : await proposeUnseen(record, tree, atRest, turnEnded);
    sighting.conditions = conditions;
    return problem ?? (restless.length > 0 ? problems.restless(listPaths(restless)) : null);
  }

  return {
    problemOf: (agent: string) => sightings.get(agent)?.problem ?? null,

    restlessPaths: (agent: string) => sightingOf(agent).restless.paths(),
    /** What a person changes, as by an undo, is no sign of a file that changes by itself. */
    expectChange(agent: string): void {
      sightingOf(agent).tree = undefined;
    },

    /** The same judgement on a diff that is about to be approved, which can be before any look since the turn's end. */
    async stalenessOf(row: ApprovalRow) {
      const [tree, tip] = await Promise.all([snapshot(workspaceOf(row.agent)), targetTip(workspaceOf(row.agent))]);
      return staleness(row, tree, tip, sightingOf(row.agent).restless.suspects());
    },

    /** Says whether the worktree had changed. Never throws: what goes wrong is the agent's problem. */
    reconcile: (agent: string, turnEnded = false): Promise<boolean> =>
      withLock('review', agent, async () => {
        const record = agents.find(agent);
        const sighting = sightingOf(agent);
        const before = sighting.tree;
        const present = () => {
          const now = agents.find(agent);
          return now && !now.archived && !now.reviews && !now.unfinished && now.stage !== 'making';
        };
        const found =
          record && present()
            ? await look(record, sighting, turnEnded).catch((error) => problemFrom(record, error))
            : null;
        const problem = present() ? found : null;
        if (problem !== sighting.problem) needs.onProblemChanged();
        sighting.problem = problem;
        if (!present()) sightings.delete(agent);
        return sighting.tree !== before;
      }),
  };
}
