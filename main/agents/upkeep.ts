import type { Area } from '../../protocol/control.ts';
import type { Settings } from '../../protocol/settings.ts';
import { keepBorrowed } from '../../workspaces/borrowed.ts';
import { compactSnapshots } from '../../workspaces/compact.ts';
import { diskUse } from '../../workspaces/disk-use.ts';
import { isLocked, withLock } from '../../workspaces/locks.ts';
import { flawOf, recentSnapshots } from '../../workspaces/snapshot.ts';
import type { Log } from '../config/log.ts';
import { type Approvals, changeOf, diffKinds } from '../queue/approvals.ts';
import type { LineTable } from '../queue/line-table.ts';
import type { Events } from '../store/events.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { Inbox } from './inbox.ts';
import type { AgentRecords } from './records.ts';

/** The trees of this many of an agent's latest diffs are kept, for comparing rounds. */
const diffsKept = 20;
const compactEveryMs = 15_000;
/** Many rounds that began together would hold up every action. */
const pace = { everyMs: 3000, atOnce: 4 };
const firstMeasureMs = 5000;
/** Each landing gives every workspace a commit to copy. Those that come this close together are copied at once. */
const landingsApartMs = 2000;
/** Measuring walks the whole workspace, so it gets this share of the time, and no sooner than the least pause. */
const measuring = { within: { share: 1 / 1000, leastPauseMs: 60_000 }, overfull: { share: 1 / 50, leastPauseMs: 0 } };

interface UpkeepNeeds {
  agents: Pick<AgentRecords, 'all' | 'get' | 'makerOf'>;
  approvals: Pick<Approvals, 'get' | 'recent' | 'pending'>;
  table: Pick<LineTable, 'has'>;
  events: Events;
  checkpoints: Pick<Checkpoints, 'drop'>;
  inbox: Pick<Inbox, 'post' | 'isListening'>;
  settings(): Settings;
  changed(area: Area): void;
  log: Pick<Log, 'warn'>;
}

interface Kept {
  /** It has done nothing since the last round. */
  isQuiet?: boolean;
  flaw?: string | null;
  compacted?: string;
  roundAt?: number;
  compactAt: number;
  measureAt: number;
  isUnmeasured?: boolean;
  overfull?: string | null;
}

export type Upkeep = ReturnType<typeof createUpkeep>;

/** Keeps each workspace whole and within its limits. Each has its own round, so a slow one holds up no other. */
export function createUpkeep(needs: UpkeepNeeds) {
  const { agents, approvals, table, checkpoints, inbox, settings, changed, log } = needs;
  const kept = new Map<string, Kept>();
  const rounds = new Map<string, Promise<void>>();
  /** One at a time, since each can take a core and over 100 MB. */
  let isCompacting = false;
  const tell = (id: string, text: string) => inbox.isListening(id) && inbox.post(id, `From Belay: ${text}`);

  const stir = (id: string) => void Object.assign(kept.get(id) ?? {}, { isQuiet: false });
  needs.events.on('action.recorded', ({ action }) => stir(action.maker.id));
  needs.events.on('agent.changed-state', ({ agent }) => stir(agent));
  const landedAt = new Map<string, number>();
  needs.events.on('approval.ended', ({ approval, cause }) => {
    const repo = cause === 'approved' && changeOf(approvals.get(approval))?.repo;
    if (repo) landedAt.set(repo, Date.now());
  });

  async function compact(id: string): Promise<void> {
    const diffs = approvals.recent(id, ...diffKinds).slice(0, diffsKept);
    const needed = diffs.flatMap((row) => Object.values(changeOf(row) ?? {}).flat()).map(String);
    checkpoints.drop(id, await compactSnapshots(agents.makerOf(id).workspace, needed));
  }

  async function measure(id: string, own: Kept): Promise<void> {
    const began = Date.now();
    own.isUnmeasured = false;
    const { bytes, largest } = await diskUse(agents.makerOf(id).workspace);
    const [mb, limit] = [Math.round(bytes / 2 ** 20), settings().sandbox.diskMb];
    const overfull =
      mb > limit ? `workspace takes ${mb} MB, over its limit of ${limit} MB. The most is in ${largest}.` : null;
    const { share, leastPauseMs } = measuring[overfull ? 'overfull' : 'within'];
    own.measureAt = Date.now() + Math.max(leastPauseMs, (Date.now() - began) / share);
    if (overfull && !own.overfull) tell(id, `your ${overfull} Delete what you no longer need.`);
    if (overfull !== (own.overfull ?? null)) changed('agents');
    own.overfull = overfull;
  }

  async function round(id: string, own: Kept): Promise<void> {
    const { workspace } = agents.makerOf(id);
    const { state, governed, repo } = agents.get(id);
    const flaw = await flawOf(workspace);
    if (flaw !== (own.flaw ?? null)) changed('agents');
    if (flaw && flaw !== own.flaw) tell(id, `your work cannot be reviewed as it is. ${flaw}`);
    own.flaw = flaw;
    if (Date.now() - (landedAt.get(repo) ?? 0) < landingsApartMs) return;
    // A plain command can commit without asking.
    if (!own.isQuiet || (state === 'working' && !governed)) {
      own.isQuiet = true;
      own.isUnmeasured = true;
      await keepBorrowed(workspace);
    }
    const latest = recentSnapshots(workspace).at(-1);
    // A check, and a diff on its way to land, read trees that no ref holds.
    const isInUse = () => isLocked('check', id) || approvals.pending(id).some((row) => table.has(row.id));
    if (latest !== own.compacted && Date.now() >= own.compactAt && !isCompacting && !isInUse()) {
      [own.compacted, own.compactAt, isCompacting] = [latest, Date.now() + compactEveryMs, true];
      await withLock('check', id, () => compact(id)).finally(() => {
        isCompacting = false;
      });
    }
    if (Date.now() >= own.measureAt && (own.overfull || own.isUnmeasured)) await measure(id, own);
  }

  return {
    problemOf(id: string): string | null {
      const { overfull, flaw } = kept.get(id) ?? {};
      // Of an agent at rest, review says so.
      if (flaw && agents.get(id).state === 'working') return `Its work cannot be reviewed as it is. ${flaw}`;
      return overfull ? `Its ${overfull} Delete something there, or raise sandbox.diskMb.` : null;
    },
    tend(): void {
      const present = agents
        .all()
        .filter(({ archived, stage, unfinished }) => !archived && !unfinished && stage !== 'making');
      for (const id of kept.keys()) if (!present.some((agent) => agent.id === id)) kept.delete(id);
      const dueAt = (id: string) => kept.get(id)?.roundAt ?? 0;
      const due = present.filter(({ id }) => !rounds.has(id) && dueAt(id) <= Date.now());
      for (const { id, name } of due.sort((a, b) => dueAt(a.id) - dueAt(b.id)).slice(0, pace.atOnce)) {
        const own: Kept = kept.get(id) ?? {
          compactAt: Date.now() + compactEveryMs,
          measureAt: Date.now() + firstMeasureMs,
        };
        own.roundAt = Date.now() + pace.everyMs;
        kept.set(id, own);
        const done = round(id, own).catch(({ message }: Error) =>
          log.warn(`Tending the workspace of ${name}: ${message}`),
        );
        rounds.set(
          id,
          done.finally(() => rounds.delete(id)),
        );
      }
    },
    settled: () => Promise.all(rounds.values()),
  };
}
