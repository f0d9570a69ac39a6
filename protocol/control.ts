import { z } from 'zod';
import { Source } from './actions.ts';
import type { Delivery } from './agents.ts';
import {
  type AdapterStatus,
  type Agent,
  type Launchable,
  LaunchRequest,
  type Repository,
  TerminalId,
} from './agents.ts';
import { type Approval, type ApprovalDetail, Approve, type QuorumNeed, Reject, type Shipped } from './approvals.ts';
import { Attachments } from './attachments.ts';
import { CheckerName, type NamedChecker, type Pairing, Role } from './checker.ts';
import type { AgentControls, Canary, Finding, PolicyView, Status, Usage } from './controls.ts';
import { type DiffFile, DiffPart, DiffRange, type FileContent } from './diff.ts';
import { Feedback, type PullRequest } from './github.ts';
import type { Hello } from './handshake.ts';
import type { Note, Report } from './memory.ts';
import type { Notice, TargetStatus } from './notices.ts';
import { Assertion, type PasskeyRequest } from './passkeys.ts';
import { type AgentSummary, type ChainStatus, type Evidence, EvidenceFilter, type Verification } from './receipts.ts';
import { Settings } from './settings.ts';
import { type Story, StoryFilter } from './story.ts';
import {
  type BacklogOverview,
  ImportDefaults,
  type Imported,
  type Task,
  TaskChanges,
  type TaskDetail,
  TaskRequest,
} from './tasks.ts';
import { type Decision, Verdict } from './verdict.ts';
import type { WebStatus } from './web.ts';

/** `receipt` is the reason on the receipt that names the checker. Null where a call changes nothing that Belay keeps. */
const method = <I extends z.ZodType>(role: Role, receipt: string | null, input: I) => ({
  gives: <O = void>() => ({ role, receipt, input }) as { role: Role; receipt: string | null; input: I; output: O },
});
const reads = <I extends z.ZodType>(input: I) => method('viewer', null, input);
const of = z.strictObject;
const nothing = of({});
const agent = z.string().min(1);
const id = z.string().min(1);
const repo = z.string().min(1);
const task = z.string().min(1);
const terminal = TerminalId.shape;
const keys = z.string().max(1_000_000, 'A paste can have 1,000,000 characters. Put more than that in a file.');
const message = z.string().trim().min(1, 'The message is empty').max(100_000, 'A message can have 100,000 characters');
const cells = z.int().min(2).max(1000);

/** The checker's API, for the window and the command line. Each method names the role that it needs. */
export const methods = {
  hello: reads(nothing).gives<Hello>(),
  /** Answers, then interrupts every agent and ends. */
  'supervisor.quit': method('owner', 'supervisor.quit', nothing).gives(),
  status: reads(nothing).gives<Status>(),
  pause: method('checker', 'belay.paused', of({ paused: z.boolean() })).gives(),
  /** `trial` also runs each agent CLI in the sandbox, which takes some seconds. */
  doctor: method('owner', null, of({ trial: z.boolean().optional() })).gives<Finding[]>(),
  demo: method('owner', 'agent.launched', nothing).gives<Agent[]>(),
  'settings.get': method('owner', null, nothing).gives<Settings>(),
  'settings.set': method('owner', 'settings.changed', Settings).gives(),
  /** Applies what differs between the two to the settings as they are now, so that a change made meanwhile stays. */
  'settings.change': method('owner', 'settings.changed', of({ before: Settings, after: Settings })).gives(),
  'repository.open': method('checker', null, of({ path: repo })).gives<Repository & { uncommitted: number }>(),

  'web.status': method('owner', null, nothing).gives<WebStatus>(),
  'checkers.list': method('owner', null, nothing).gives<NamedChecker[]>(),
  'checkers.add': method('owner', 'checker.added', of({ name: CheckerName, role: Role })).gives<Pairing>(),
  'checkers.revoke': method('owner', 'checker.revoked', of({ name: z.string() })).gives(),
  'notify.status': method('owner', null, nothing).gives<TargetStatus[]>(),
  'notify.test': method('owner', null, nothing).gives<TargetStatus[]>(),

  'agents.list': reads(nothing).gives<Agent[]>(),
  'agents.show': reads(of({ agent })).gives<Agent>(),
  /** Answers once the agent is at rest and its diff, if any, is queued. */
  'agents.wait': reads(of({ agent })).gives<Agent>(),
  'agents.send': method(
    'checker',
    'agent.messaged',
    of({ agent, text: message, attachments: Attachments.optional() }),
  ).gives<{ delivery: Delivery }>(),
  'agents.interrupt': method('checker', 'agent.turn-interrupted', of({ agent })).gives(),
  'agents.adapters': reads(nothing).gives<AdapterStatus[]>(),
  'agents.launchable': method('checker', null, nothing).gives<Launchable>(),
  'agents.launch': method('owner', 'agent.launched', LaunchRequest).gives<Agent>(),
  'agents.stop': method('checker', 'agent.stopped', of({ agent })).gives(),
  'agents.resume': method('checker', 'agent.resumed', of({ agent })).gives<Agent>(),
  'agents.archive': method('checker', 'agent.archived', of({ agent })).gives<{ ref: string }>(),
  /** `notice` names the installed packages and caches that archiving removed. */
  'agents.restore': method('checker', 'agent.restored', of({ agent })).gives<Agent & { notice: string | null }>(),
  /** What deleting an archived agent would lose, as a sentence. */
  'agents.unlanded': reads(of({ agent })).gives<string | null>(),
  'agents.delete': method('owner', 'agent.deleted', of({ agent, force: z.boolean().default(false) })).gives(),
  'agents.undo': method('checker', 'agent.undo', of({ agent, to: z.int().positive().optional() })).gives<{
    receipt: number;
    /** The receipt of the checkpoint, if it is in the present chain. */
    checkpoint: number | null;
  }>(),
  'agents.redo': method('checker', 'agent.redo', of({ agent })).gives<{ receipt: number; replacedWork: boolean }>(),
  'agents.propose': method(
    'checker',
    'diff.proposed',
    of({ agent, message: z.string().min(1).optional() }),
  ).gives<Approval>(),
  'agents.edit': method('owner', 'agent.editor-opened', of({ agent })).gives(),
  /** `inRepository` is what the user's repository holds for that agent alone. */
  'agents.disk': reads(nothing).gives<{ agent: string; bytes: number; inRepository: number }[]>(),
  'agents.report': reads(of({ agent })).gives<Report | null>(),

  'tasks.list': reads(nothing).gives<Task[]>(),
  'tasks.show': reads(of({ task })).gives<TaskDetail>(),
  'tasks.overview': reads(nothing).gives<BacklogOverview>(),
  'tasks.add': method('checker', 'task.added', TaskRequest).gives<TaskDetail>(),
  /** `from` is the repository of a file that lies in none, and names none. */
  'tasks.import': method(
    'owner',
    'task.added',
    ImportDefaults.extend({ file: z.string().min(1), from: repo.optional() }),
  ).gives<Imported>(),
  'tasks.importIssues': method(
    'owner',
    'task.added',
    ImportDefaults.extend({ repo, label: z.string().trim().min(1).max(200) }),
  ).gives<Imported>(),
  'tasks.edit': method('owner', 'task.edited', of({ task, changes: TaskChanges })).gives<TaskDetail>(),
  'tasks.move': method('checker', 'task.moved', of({ task, to: task })).gives<TaskDetail>(),
  'tasks.cancel': method('checker', 'task.cancelled', of({ task })).gives<TaskDetail>(),
  'tasks.retry': method('checker', 'task.retried', of({ task })).gives<TaskDetail>(),
  'tasks.remove': method('checker', 'task.removed', of({ task })).gives(),

  'pull.refresh': method('checker', null, of({ agent })).gives<PullRequest | null>(),
  'pull.send': method('checker', 'pull-request.sent', of({ agent, what: Feedback })).gives<{ delivery: Delivery }>(),

  /** Answers with the screen so far. Output follows as events, which the client acknowledges. */
  'terminal.attach': reads(of(terminal)).gives<{ screen: string; cols: number; rows: number; alive: boolean }>(),
  'terminal.text': reads(of(terminal)).gives<string>(),
  'terminal.detach': reads(of(terminal)).gives(),
  'terminal.write': method('owner', null, of({ ...terminal, data: keys })).gives(),
  'terminal.resize': method('owner', null, of({ ...terminal, cols: cells, rows: cells })).gives(),
  'terminal.ack': reads(of({ ...terminal, chars: z.int().positive() })).gives(),

  /** What the agent has changed so far. */
  'diff.live': reads(of({ agent })).gives<DiffRange>(),
  'diff.paths': reads(DiffRange).gives<{ path: string; oldPath: string | null }[]>(),
  'diff.files': reads(DiffPart).gives<DiffFile[]>(),
  'diff.patch': reads(DiffPart).gives<string>(),
  'diff.blobs': reads(of({ agent, blobs: z.array(DiffRange.shape.from).max(200) })).gives<FileContent[]>(),
  'diff.source': reads(of({ agent, tree: DiffRange.shape.from, path: z.string() })).gives<FileContent | null>(),

  'queue.list': reads(nothing).gives<Approval[]>(),
  'queue.show': reads(of({ id })).gives<ApprovalDetail>(),
  /** For a browser: the yes with all that it leaves unsaid spelled out, and what a passkey is to sign for it. */
  'queue.challenge': method('checker', null, Approve).gives<{ choice: Approve; request: PasskeyRequest }>(),
  'queue.approve': method(
    'checker',
    'approval.approved',
    Approve.extend({ wait: z.boolean().default(true), assertion: Assertion.optional() }),
  ).gives<{
    approval: Approval;
    result?: Shipped | Record<string, unknown>;
    /** Set when the vote is in, and others are yet to come. */
    awaits?: QuorumNeed[];
  }>(),
  'queue.reject': method('checker', 'approval.rejected', Reject).gives<Approval>(),
  'queue.withdraw': method('checker', 'line.withdrawn', of({ id })).gives<Approval>(),
  /** The diffs that last landed, or were sent back by the line, newest first. */
  'line.recent': reads(nothing).gives<Approval[]>(),
  'gates.override': method(
    'checker',
    'gate.overridden',
    of({ id, fingerprint: z.string(), gate: z.string(), reason: z.string().trim().min(1) }),
  ).gives(),
  'gates.rerun': method('checker', 'gate.rerun', of({ id })).gives(),

  'evidence.list': reads(EvidenceFilter).gives<Evidence[]>(),
  'evidence.story': reads(StoryFilter).gives<Story>(),
  'evidence.summary': reads(of({ since: z.iso.datetime() })).gives<AgentSummary[]>(),
  /** From a commit, or the start of its id, to the approval and the actions behind it. */
  'evidence.trace': reads(
    of({
      commit: z.string().regex(/^[0-9a-f]{7,64}$/i, 'Give a commit id of 7 characters or more'),
    }),
  ).gives<{
    commit: string;
    approval: ApprovalDetail;
    /** Null if it landed. */
    pushedTo: { remote: string; branch?: string } | null;
    /** The maker's receipts between these two led to the commit. */
    after: number;
    before: number;
  }>(),
  'evidence.purge': method('owner', 'evidence.purged', of({ before: z.iso.datetime() })).gives<{ purged: number }>(),
  'chain.status': reads(nothing).gives<ChainStatus>(),
  'chain.verify': reads(nothing).gives<Verification>(),
  'sinks.retry': method('owner', null, nothing).gives(),
  'chain.setAside': method('owner', 'chain.set-aside', nothing).gives<{ path: string }>(),

  'policy.view': reads(of({ repo: repo.optional() })).gives<PolicyView>(),
  'policy.try': reads(
    of({
      agent: agent.optional(),
      repo: repo.optional(),
      kind: z.string(),
      args: z.unknown(),
    }),
  ).gives<Decision>(),
  /** Drafts a rule with that action as its example, and queues it. */
  'policy.draft': method(
    'owner',
    'policy.drafted',
    of({ receipt: z.int().optional(), approval: id.optional(), verdict: Verdict, everywhere: z.boolean().optional() }),
  ).gives<Approval>(),
  'policy.remove': method('owner', 'policy.rule-removed', of({ id })).gives(),

  'controls.agent': reads(of({ agent })).gives<AgentControls>(),
  'canaries.list': reads(nothing).gives<Canary[]>(),
  'canaries.fire': method('checker', 'canary.fired', nothing).gives<Canary[]>(),
  'usage.list': reads(nothing).gives<Usage[]>(),

  'memory.list': reads(of({ repo: repo.optional(), query: z.string().max(1000).optional() })).gives<Note[]>(),
  'memory.edit': method(
    'checker',
    'memory.edited',
    of({ id, text: z.string().trim().min(1).max(8000), sources: z.array(Source).max(50).optional() }),
  ).gives<Note>(),
  'memory.retire': method('checker', 'memory.retired', of({ id })).gives<Note>(),
};

export type Method = keyof typeof methods;
export type Input<M extends Method> = z.input<(typeof methods)[M]['input']>;
export type Parsed<M extends Method> = z.output<(typeof methods)[M]['input']>;
export type Output<M extends Method> = (typeof methods)[M]['output'];
export type Call = <M extends Method>(method: M, input: Input<M>) => Promise<Output<M>>;

/** What a client should read again. Events carry no state, so a missed one loses nothing. */
export type Area = 'agents' | 'backlog' | 'queue' | 'evidence' | 'memory' | 'controls' | 'settings';

export type ControlEvent =
  | { type: 'changed'; area: Area }
  /** For a desktop to show. */
  | ({ type: 'notice' } & Notice)
  | ({ type: 'output'; data: string } & TerminalId)
  /** The process has ended or restarted, or the client fell behind: attach again. */
  | ({ type: 'reset' } & TerminalId);

/** `error` is a sentence for a person. A program branches on `code`. */
export type Answer = { ok: true; value: unknown } | { ok: false; error: string; code?: string };
