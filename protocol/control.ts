import { z } from 'zod';
import { type AdapterStatus, type Agent, Launch, type Repository, TerminalId } from './agents.ts';
import { type Approval, type ApprovalDetail, Approve, Reject, type Shipped } from './approvals.ts';
import type { AgentControls, Canary, Finding, PolicyView, Status, Usage } from './controls.ts';
import { type DiffFile, DiffPart, DiffRange, type FileContent } from './diff.ts';
import type { Note, Report } from './memory.ts';
import { type AgentSummary, type ChainStatus, type Evidence, EvidenceFilter, type Verification } from './receipts.ts';
import { Settings } from './settings.ts';
import { type Decision, Verdict } from './verdict.ts';

const takes = <I extends z.ZodType>(input: I) => ({ gives: <O = void>() => ({ input }) as { input: I; output: O } });
const of = <S extends z.ZodRawShape>(shape: S) => takes(z.strictObject(shape));
const nothing = of({});
const agent = z.string().min(1);
const id = z.string().min(1);
const repo = z.string().min(1);
const terminal = TerminalId.shape;
const cells = z.int().min(2).max(1000);

/** The checker's API, served over IPC to the window and over a socket to the command line. */
export const methods = {
  status: nothing.gives<Status>(),
  pause: of({ paused: z.boolean() }).gives(),
  doctor: nothing.gives<Finding[]>(),
  demo: nothing.gives<Agent[]>(),
  'settings.get': nothing.gives<Settings>(),
  'settings.set': takes(Settings).gives(),
  'repository.open': of({ path: repo }).gives<Repository>(),

  'agents.list': nothing.gives<Agent[]>(),
  'agents.adapters': nothing.gives<AdapterStatus[]>(),
  'agents.launch': takes(Launch).gives<Agent>(),
  'agents.stop': of({ agent }).gives(),
  'agents.resume': of({ agent }).gives<Agent>(),
  'agents.archive': of({ agent }).gives<{ ref: string }>(),
  'agents.restore': of({ agent }).gives<Agent>(),
  'agents.undo': of({ agent, to: z.int().positive().optional() }).gives<{ receipt: number; checkpoint: number }>(),
  'agents.propose': of({ agent, message: z.string().min(1).optional() }).gives<Approval>(),
  'agents.edit': of({ agent }).gives(),
  'agents.disk': nothing.gives<{ agent: string; bytes: number }[]>(),
  'agents.report': of({ agent }).gives<Report | null>(),

  /** Answers with the screen so far. Output follows as events, which the client acknowledges. */
  'terminal.attach': of(terminal).gives<{ screen: string; cols: number; rows: number; alive: boolean }>(),
  'terminal.detach': of(terminal).gives(),
  'terminal.write': of({ ...terminal, data: z.string().max(1_000_000) }).gives(),
  'terminal.resize': of({ ...terminal, cols: cells, rows: cells }).gives(),
  'terminal.ack': of({ ...terminal, chars: z.int().positive() }).gives(),

  /** What the agent has changed so far. */
  'diff.live': of({ agent }).gives<DiffRange>(),
  'diff.paths': takes(DiffRange).gives<{ path: string; oldPath: string | null }[]>(),
  'diff.files': takes(DiffPart).gives<DiffFile[]>(),
  'diff.patch': takes(DiffPart).gives<string>(),
  'diff.blobs': of({ agent, blobs: z.array(DiffRange.shape.from).max(200) }).gives<FileContent[]>(),
  'diff.source': of({ agent, tree: DiffRange.shape.from, path: z.string() }).gives<FileContent | null>(),

  'queue.list': nothing.gives<Approval[]>(),
  'queue.show': of({ id }).gives<ApprovalDetail>(),
  'queue.approve': takes(Approve).gives<{ approval: Approval; result?: Shipped | Record<string, unknown> }>(),
  'queue.reject': takes(Reject).gives<Approval>(),
  'gates.override': of({ id, fingerprint: z.string(), gate: z.string(), reason: z.string().trim().min(1) }).gives(),
  'gates.rerun': of({ id }).gives(),

  'evidence.list': takes(EvidenceFilter).gives<Evidence[]>(),
  'evidence.summary': of({ since: z.iso.datetime() }).gives<AgentSummary[]>(),
  /** From a commit, or the start of its id, to the approval and the actions behind it. */
  'evidence.trace': of({
    commit: z.string().regex(/^[0-9a-f]{7,64}$/i, 'Give a commit id of 7 characters or more'),
  }).gives<{
    commit: string;
    approval: ApprovalDetail;
    /** The maker's receipts between these two led to the commit. */
    after: number;
    before: number;
  }>(),
  'evidence.purge': of({ before: z.iso.datetime() }).gives<{ purged: number }>(),
  'chain.status': nothing.gives<ChainStatus>(),
  'chain.verify': nothing.gives<Verification>(),
  'chain.setAside': nothing.gives<{ path: string }>(),

  'policy.view': of({ repo: repo.optional() }).gives<PolicyView>(),
  'policy.try': of({
    agent: agent.optional(),
    repo: repo.optional(),
    kind: z.string(),
    args: z.unknown(),
  }).gives<Decision>(),
  /** Drafts a rule with that action as its example, and queues it. */
  'policy.draft': of({ receipt: z.int().optional(), approval: id.optional(), verdict: Verdict }).gives<Approval>(),

  'controls.agent': of({ agent }).gives<AgentControls>(),
  'canaries.list': nothing.gives<Canary[]>(),
  'canaries.fire': nothing.gives<Canary[]>(),
  'usage.list': nothing.gives<Usage[]>(),

  'memory.list': of({ repo: repo.optional(), query: z.string().max(1000).optional() }).gives<Note[]>(),
  'memory.edit': of({ id, text: z.string().trim().min(1).max(8000) }).gives<Note>(),
  'memory.retire': of({ id }).gives<Note>(),
};

export type Method = keyof typeof methods;
export type Input<M extends Method> = z.input<(typeof methods)[M]['input']>;
export type Parsed<M extends Method> = z.output<(typeof methods)[M]['input']>;
export type Output<M extends Method> = (typeof methods)[M]['output'];
export type Call = <M extends Method>(method: M, input: Input<M>) => Promise<Output<M>>;

/** What a client should read again. Events carry no state, so a missed one loses nothing. */
export type Area = 'agents' | 'queue' | 'evidence' | 'memory' | 'controls' | 'settings';

export type ControlEvent =
  | { type: 'changed'; area: Area }
  | ({ type: 'output'; data: string } & TerminalId)
  /** The process has ended or restarted, or the client fell behind: attach again. */
  | ({ type: 'reset' } & TerminalId);

export type Answer = { ok: true; value: unknown } | { ok: false; error: string };
