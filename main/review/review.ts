import { setTimeout } from 'node:timers/promises';
import type { Intent } from '../../protocol/actions.ts';
import type { Approve, Reject } from '../../protocol/approvals.ts';
import { type Checker, identityOf } from '../../protocol/checker.ts';
import type { RemoteBranch } from '../../protocol/github.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { mirror } from '../../workspaces/mirror.ts';
import { scopeOf } from '../agents/host-grants.ts';
import type { Inbox } from '../agents/inbox.ts';
import { noteNamedPages } from '../agents/pages.ts';
import type { AgentRecords } from '../agents/records.ts';
import type { Log } from '../config/log.ts';
import type { SettingsFile } from '../config/settings.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { recordEvent } from '../ledger/record-event.ts';
import type { Stalls } from '../limits/stalls.ts';
import type { Dispatch, Performed, Yes } from '../pipeline/action.ts';
import { canaryId } from '../pipeline/action.ts';
import { queueOnBehalf } from '../pipeline/ask-on-behalf.ts';
import { type ApprovalRow, type Approvals, changeOf, isDiff, messageOf } from '../queue/approvals.ts';
import type { SpendYes } from '../queue/approve.ts';
import type { LineTable } from '../queue/line-table.ts';
import type { Queue } from '../queue/queue.ts';
import type { Prove, Votes } from '../queue/votes.ts';
import type { Events } from '../store/events.ts';
import { defaultMessage } from './default-message.ts';
import { refuseUnlisted } from './diff-action.ts';
import { blockedBy, type Gates, isBlocking } from './gates/gates.ts';
import type { Line } from './line.ts';
import { createLooks } from './looks.ts';
import { spellOutPush } from './push-plan.ts';
import { withQuotes } from './quotes.ts';
import { createReconciler } from './reconcile.ts';
import type { Reports } from './reports.ts';

const othersMs = 10_000;

interface ReviewNeeds {
  agents: Pick<AgentRecords, 'all' | 'find' | 'get' | 'makerOf' | 'update'>;
  approvals: Approvals;
  table: LineTable;
  queue: Pick<Queue, 'end' | 'reject' | 'voided'>;
  approve: SpendYes;
  votes: Pick<Votes, 'cast' | 'withdraw'>;
  dispatch: Dispatch;
  gates: Gates;
  line: Line;
  reports: Pick<Reports, 'closeTurn'>;
  inbox: Pick<Inbox, 'post' | 'isListening' | 'handedOver'>;
  settingsFile: Pick<SettingsFile, 'commitStyleOf'>;
  stalls: Pick<Stalls, 'of'>;
  ledger: Ledger;
  events: Events;
  log: Pick<Log, 'warn'>;
  closing: AbortSignal;
}

export type Review = ReturnType<typeof createReview>;

/** The one owner of a diff's life, in the order that it is lived. */
export function createReview(needs: ReviewNeeds) {
  const { agents, approvals, table, queue, gates, line, events } = needs;
  const warn = (error: Error) => needs.log.warn(error.message);
  const mirroring = new Set<Promise<unknown>>();
  const present = () => agents.all().filter(({ archived }) => !archived);

  function mirrorBranch(agent: string): void {
    const done = mirror(agents.makerOf(agent).workspace)
      .catch(warn)
      .finally(() => mirroring.delete(done));
    mirroring.add(done);
  }

  // 1. It is proposed. The pipeline binds it to its trees (diff-action.ts), and queues it.
  async function propose(agent: string, given?: string, pushTo?: RemoteBranch): Promise<string> {
    const message = given ?? (await defaultMessage(agent, needs));
    return queueOnBehalf(
      needs.dispatch,
      agent,
      pushTo ? { kind: 'change.push', args: { message, ...pushTo } } : { kind: 'change.land', args: { message } },
    );
  }

  // 2. Belay does so unasked for an agent at rest, and takes it back when it no longer holds (reconcile.ts).
  const reconciler = createReconciler({
    ...needs,
    propose,
    hindrance: line.hindrance,
    onProblemChanged: () => void events.emit('area.changed', { area: 'agents' }),
  });
  const looks = createLooks(reconciler.reconcile, needs.closing);
  events.on('turn.ended', async ({ agent, checkpoint, message }) => {
    if (agent === canaryId) return;
    mirrorBranch(agent);
    await needs.reports.closeTurn(agent, checkpoint, message).catch(warn);
    await reconciler.reconcile(agent, true);
  });
  events.on('agent.changed-state', ({ agent }) => looks.now(agent));
  events.on('worktree.changed', ({ agent }) => {
    reconciler.expectChange(agent);
    return looks.now(agent);
  });
  events.on('action.recorded', ({ action }) => looks.stir(action.maker.id));

  // 3. While it waits, its gates run on the tree that it would land as.
  events.on('approval.queued', ({ approval, agent }) => {
    const row = approvals.get(approval);
    if (!isDiff(row.kind)) return;
    gates.start(row);
    mirrorBranch(agent);
    looks.stir(agent);
    if (reconciler.problemOf(agent)) void looks.now(agent);
  });

  // 4. A checker decides. A yes is refused at once for what is already known to stand in its way.
  async function spellOut(asked: Approve): Promise<Approve> {
    const row = approvals.getPending(asked.id, asked.fingerprint);
    const given = { ...asked, ...scopeOf(row.held.action as Intent, asked.scope) };
    const change = changeOf(row);
    if (!change) return given;
    refuseUnlisted(change, given);
    const commits = given.commits ?? (change.commits ? needs.settingsFile.commitStyleOf(change.repo) : 'squash');
    return { ...given, commits, push: await spellOutPush(agents.makerOf(row.agent), change, given.push, needs) };
  }

  async function admitYes(row: ApprovalRow, yes: Approve): Promise<void> {
    const hindrance = line.hindrance(changeOf(row)?.repo ?? '');
    if (hindrance) throw new Refusal('belay.halted', `Belay has stopped all actions. ${hindrance}`);
    if (table.has(row.id))
      throw new Refusal('line.joined', `Approval ${row.id} is already approved, and in the landing line.`);
    const cause = await reconciler.stalenessOf(row);
    if (cause === 'edited' || (cause && !yes.push)) throw queue.voided(row, { cause });
    const failed =
      !yes.push && (await gates.resultsOf(row)).find((gate) => gate.state !== 'running' && isBlocking(gate));
    if (failed) throw blockedBy(failed);
  }

  // 5. Once it has its votes (queue/votes.ts), a landing joins the line (line.ts), where land-change.ts spends its yes. A push goes as soon as its gates pass.
  async function ship(row: ApprovalRow, yes: Yes, wait: boolean): Promise<Performed | null | undefined> {
    if (row.kind === 'change.land' && !yes.push) return line.join(row, yes, wait);
    const blocking = await gates.judge(row, await gates.candidateNow(row, true));
    approvals.getPending(row.id);
    if (blocking) throw blockedBy(blocking);
    // As in the line, the yes is to these trees, and files that keep changing do not void it.
    return needs.approve({ ...yes, inLine: {} });
  }

  // 6. An ending stops its gates, and may leave work to propose. A landing moves the target under the other diffs.
  events.on('approval.ended', ({ approval, agent, cause }) => {
    const row = approvals.get(approval);
    if (!isDiff(row.kind)) return;
    void gates.abort(approval);
    void looks.now(agent);
    if (cause !== 'approved') return;
    for (const { id, repo } of present()) {
      const isWaiting = reconciler.problemOf(id) || approvals.pending(id).some(({ kind }) => isDiff(kind));
      if (repo === changeOf(row)?.repo && isWaiting) void looks.now(id);
    }
  });

  /** Settles once the queue shows what a decision has led to. Another agent's worktree may be slow, so that is bounded. */
  async function aftermath({ agent, kind }: ApprovalRow): Promise<void> {
    if (!isDiff(kind)) return;
    await looks.settled(agent);
    await Promise.race([Promise.all([looks.settled(), ...mirroring]), setTimeout(othersMs, null, { ref: false })]);
  }

  return {
    propose,
    decide: {
      spellOut,
      /** Without `wait`, a landing returns as soon as it is in the line. */
      async approve({ wait, ...asked }: Approve & { wait: boolean }, checker: Checker, prove?: Prove) {
        const row = approvals.get(asked.id);
        try {
          const choice = await spellOut(asked);
          if (isDiff(row.kind)) await admitYes(row, choice);
          const yes = await needs.votes.cast(row, choice, checker, prove);
          if (!yes) return { needsMore: true };
          const performed = await (isDiff(row.kind) ? ship(row, yes, wait) : needs.approve(yes));
          if (performed?.error === undefined) return { result: performed?.result };
          throw new Refusal('approval.failed', `It was approved, and then failed. ${performed.error}`);
        } finally {
          if (!table.has(row.id)) await aftermath(row);
        }
      },
      async reject(no: Reject, checker: Checker): Promise<void> {
        const row = approvals.getPending(no.id);
        const change = changeOf(row);
        const quoted = change && withQuotes(agents.makerOf(row.agent).workspace, change, no.comments).catch(warn);
        noteNamedPages(agents, row.agent, [no.reason, ...(no.comments ?? []).map(({ text }) => text)].join('\n'));
        await queue.reject({ ...no, comments: (await quoted) || no.comments }, checker);
        await needs.inbox.handedOver(row.agent);
      },
      withdraw(id: string, checker: Checker): void {
        const { agent, fingerprint, held } = approvals.getPending(id);
        needs.ledger.transaction(() => {
          // Short of the line, each takes back only their own vote. A diff that leaves it needs every vote again.
          const isInLine = table.has(id);
          if (!needs.votes.withdraw(id, isInLine ? undefined : checker.name) || isInLine)
            return line.withdraw(id, checker);
          const event = { reason: 'approval.vote-withdrawn', summary: `Withdrew the vote for: ${held.summary}` };
          recordEvent(needs.ledger, { identity: identityOf(checker), agent, approval: id, fingerprint, ...event });
        });
        void looks.now(agent);
      },
    },
    /** Settles once this agent's diff, or its problem, is there to be seen. */
    reconcile: looks.now,
    glance: looks.glance,
    reconcileDue: () => looks.due(present().map(({ id }) => id)),
    problemOf: reconciler.problemOf,
    restlessPaths: reconciler.restlessPaths,
    /** After a crash that left its outcome in doubt. */
    proposeAgain: (row: ApprovalRow) => propose(row.agent, messageOf(row) ?? undefined).catch(warn),
    /** At start, for the diffs that waited through a stop. */
    resume(): void {
      for (const row of approvals.pending()) if (isDiff(row.kind)) gates.start(row);
      line.resume();
    },
    async close(): Promise<void> {
      await Promise.all([gates.close(), line.stopped()]);
      await Promise.all([looks.settled(), ...mirroring]);
    },
  };
}
