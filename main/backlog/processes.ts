import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isRefusal } from '../../protocol/refusal.ts';
import { firstMessageOf } from '../agents/attachments.ts';
import type { Inbox } from '../agents/inbox.ts';
import type { LaunchAgent } from '../agents/launch.ts';
import type { Lifecycle } from '../agents/lifecycle.ts';
import type { AgentRecord } from '../agents/record.ts';
import type { AgentRecords } from '../agents/records.ts';
import type { AgentStates } from '../agents/state.ts';
import type { Terminals } from '../agents/terminals.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Events } from '../store/events.ts';
import { explained, isStorageFailure } from '../store/failure.ts';
import type { AttemptRow } from './attempt-table.ts';
import { converses } from './standing.ts';
import type { BacklogTables, TaskLife } from './task-life.ts';

interface ProcessNeeds extends BacklogTables {
  life: Pick<TaskLife, 'follow'>;
  agents: Pick<AgentRecords, 'find'>;
  states: Pick<AgentStates, 'isLive' | 'apply'>;
  launch: LaunchAgent;
  lifecycle: Pick<Lifecycle, 'resume'>;
  inbox: Pick<Inbox, 'post'>;
  terminals: Pick<Terminals, 'of'>;
  ledger: Ledger;
  events: Events;
  onStarted(agent: string): void;
}

const reminder = 'This is what you were last asked, in case it did not reach you before Belay stopped:';

export type Processes = ReturnType<typeof createProcesses>;

/** Starts the agent of an attempt that has been given a place: for the first time, or again. */
export function createProcesses(needs: ProcessNeeds) {
  const { tasks, dependencies, attempts, life, agents, states, lifecycle, inbox, terminals, ledger } = needs;
  const starting = new Map<string, Promise<void>>();
  const ours = new Set<string>();
  needs.events.on('run.ended', ({ agent }) => ours.delete(agent));

  async function launch({ agent: id, task, name: wanted, choice }: AttemptRow): Promise<void> {
    const { request, folder = '', target, addedBy, scripted, isUntrusted } = tasks.get(task);
    const { cron: _, timeZone: __, attempts: ___, also: ____, ...rest } = request;
    // The branch that was checked out when it was added. What it waited for has landed on the target.
    const base = rest.pr ? rest.base : dependencies.of(task).length > 0 ? target : (rest.base ?? target);
    const repo = existsSync(join(rest.repo, folder)) ? join(rest.repo, folder) : rest.repo;
    const whole = { ...rest, repo, model: undefined, ...choice, base, attachments: tasks.attachmentsOf(task) };
    attempts.update(id, { asked: '' });
    for (let tries = 1; ; tries++) {
      const name = tries === 1 ? wanted : `${wanted.slice(0, 44)}-${tries}`;
      if ((tasks.find(name)?.id ?? task) !== task) continue;
      try {
        await needs.launch({ ...whole, name }, addedBy, { scripted, id, taints: isUntrusted ? ['untrusted'] : [] });
        return attempts.update(id, { name, launched: true });
      } catch (error) {
        if (!isRefusal(error, 'agent.name-taken') || tries > 900) throw error;
      }
    }
  }

  async function resume({ asked }: AttemptRow, agent: AgentRecord): Promise<void> {
    const { id, state, sessionId } = agent;
    ledger.transaction(() => {
      const lost = asked === '' ? firstMessageOf(agent) : asked;
      const isReminded = agent.inbox.some((text) => text.startsWith(reminder));
      const waiting = agent.inbox.filter((text) => !text.startsWith(reminder)).join('\n\n');
      if (!sessionId || !converses(agent)) return;
      // What was said since comes last, as it may be a correction.
      if (state === 'interrupted' && lost && !isReminded && !waiting.startsWith(lost))
        inbox.post(id, `${reminder}\n\n${lost}`, 'first');
      if (waiting && !lost?.endsWith(waiting))
        attempts.update(id, { asked: lost && !waiting.startsWith(lost) ? `${lost}\n\n${waiting}` : waiting });
    });
    await lifecycle.resume(id, null);
  }

  function fail({ agent, task }: AttemptRow, error: Error): void {
    const problem = `It could not be started. ${explained(error).message}`;
    // A full disk passes, and a person may have resumed it just now.
    if (isStorageFailure(error) || states.isLive(agent)) return;
    ledger.eventually(`the failed start of ${agent}`, () =>
      ledger.transaction(() => {
        states.apply(agent, 'failed', { problem });
        attempts.update(agent, { state: 'failed', problem, launched: true, asked: undefined });
        life.follow(task);
      }),
    );
  }

  return {
    start(attempt: AttemptRow): void {
      const id = attempt.agent;
      const agent = agents.find(id);
      attempts.update(id, { state: 'working' });
      ours.add(id);
      const done = (agent ? resume(attempt, agent) : launch(attempt))
        .catch((error: Error) => fail(attempt, error))
        .finally(() => {
          starting.delete(id);
          needs.onStarted(id);
        });
      starting.set(id, done);
    },
    isStarting: (agent: string) => starting.has(agent),
    /** The scheduler started this process, and no person has typed into it. */
    isOurs: (agent: string) => ours.has(agent) && !terminals.of({ agent, shell: false }).lastTyped,
    settled: () => Promise.all(starting.values()),
  };
}
