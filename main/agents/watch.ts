import { setTimeout } from 'node:timers/promises';
import type { Agent } from '../../protocol/agents.ts';
import type { Area } from '../../protocol/control.ts';
import { changedPaths, liveRange } from '../../workspaces/change.ts';
import { workspaceProblem } from '../../workspaces/create.ts';
import { snapshot } from '../../workspaces/snapshot.ts';
import type { Events } from '../store/events.ts';
import type { AgentRecord } from './record.ts';
import type { AgentRecords } from './records.ts';

const pathsShown = 20;
/** Starting git holds up the supervisor, and with it every keypress, so the more agents, the longer the rest. */
const restMsEach = 60;
/** Agents at rest take turns, this many in a round. */
const restingAtOnce = 8;

export type Watch = ReturnType<typeof createWatch>;

/** Looks at the workspaces now and then: which files each agent has changed, and whether its workspace is whole. */
export function createWatch({
  agents,
  events,
  changed,
}: {
  agents: AgentRecords;
  events: Events;
  changed(area: Area): void;
}) {
  const seen = new Map<string, { paths: Set<string>; tree?: string; problem: string | null; state: string }>();
  const acted = new Set<string>();
  let rounds = 0;
  /** A landing moves the base, so the paths can change while the snapshot stays the same. */
  const decided = new Set<string>();
  events.on('action.recorded', ({ action }) => acted.add(action.maker.id));
  events.on('approval.ended', ({ agent }) => {
    acted.add(agent);
    decided.add(agent);
  });

  /** Says whether it ran git. */
  async function lookAt({ id, repo, state }: AgentRecord): Promise<boolean> {
    const { workspace } = agents.makerOf(id);
    const before = seen.get(id);
    const now = { paths: new Set<string>(), ...before, problem: await workspaceProblem(workspace), state };
    const hasNeighbour = agents.all().some((other) => other.id !== id && other.repo === repo && !other.archived);
    // A plain command can write without asking, so its actions say nothing of when to look.
    const silent = state === 'working' && !agents.get(id).governed;
    if (!hasNeighbour) acted.add(id);
    const due = hasNeighbour && !now.problem && (acted.delete(id) || silent || before?.state !== state);
    const tree = due && (await snapshot(workspace));
    if (tree && (decided.delete(id) || tree !== now.tree)) {
      const { from, to } = await liveRange(workspace);
      now.paths = new Set(await changedPaths(workspace, from, to));
      now.tree = to;
    }
    seen.set(id, now);
    if (now.problem !== before?.problem || now.paths.symmetricDifference(before.paths).size > 0) changed('agents');
    return due;
  }

  const seenOf = (id: string) => (agents.get(id).archived ? undefined : seen.get(id));

  return {
    problemOf: (id: string) => seenOf(id)?.problem ?? null,
    overlapsOf(id: string): Agent['overlaps'] {
      const own = seenOf(id)?.paths;
      if (!own?.size) return [];
      return agents
        .all()
        .filter((other) => other.id !== id && other.repo === agents.get(id).repo)
        .map(({ id, name }) => ({
          agent: name,
          paths: [...(seenOf(id)?.paths.intersection(own) ?? [])].slice(0, pathsShown),
        }))
        .filter(({ paths }) => paths.length > 0);
    },
    async look(signal: AbortSignal): Promise<void> {
      const present = agents.all().filter(({ archived, reviews }) => !archived && !reviews);
      const restMs = restMsEach * Math.min(present.length, 32);
      const turns = Math.ceil(present.length / restingAtOnce);
      const turn = rounds++ % turns;
      const isDue = ({ id, state }: AgentRecord, place: number) =>
        place % turns === turn || state === 'working' || state !== seen.get(id)?.state || acted.has(id);
      for (const { id } of present.filter(isDue)) {
        const record = agents.find(id);
        if (signal.aborted || !record || record.stage === 'making' || record.archived) continue;
        // A workspace can be archived or removed while it is looked at. The next round tells.
        await lookAt(record)
          .then((ranGit) => (ranGit ? setTimeout(restMs, null, { signal }) : null))
          .catch(() => {});
      }
    },
  };
}
