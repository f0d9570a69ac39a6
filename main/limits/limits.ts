import type { Kind } from '../../protocol/actions.ts';
import type { Area } from '../../protocol/control.ts';
import type { Usage } from '../../protocol/controls.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Decision } from '../../protocol/verdict.ts';
import type { Action, Channel, Dispatch, Guard } from '../pipeline/action.ts';
import type { EventTable } from '../store/events.ts';
import type { Db } from '../store/open.ts';
import { type Account, type Limit, openAccounts } from './accounts.ts';
import { extend, firstSpent, overBudget, warning } from './budgets.ts';
import { openPause } from './pause.ts';
import { repeatsAtEnd, withAction } from './repeats.ts';
import { openUsage } from './usage.ts';
import { countTime, isTool, stopped } from './working-time.ts';

export interface Limits {
  guard: Guard;
  /** Counts an action that went ahead. */
  count(action: EventTable['action.recorded']['action']): void;
  /** A fault that is not the agent's makes it wait. That stops its clock, and the call with this key costs nothing. */
  excuse(agent: string, key?: string): void;
  /** After a change of settings: lets go of the agents whose budget is no longer spent. */
  reconsider(): void;
  paused(): boolean;
  setPaused(paused: boolean): void;
  /** `usd` is the session's running total. */
  cost(agentId: string, usd: number): void;
  usage(): Usage[];
}

interface LimitNeeds {
  db: Db;
  settings(): Settings;
  changed(area: Area): void;
}

/** A shutdown, and the records of what has already run. */
const neverHeld: Kind[] = ['session.end', 'tool.result', 'model.response'];

/** Canaries must fire at any time, and what Belay or the checker asks in an agent's name is not its spending. */
const isExempt = ({ maker, kind }: Action, channel: Channel) =>
  maker.adapter === 'canary' ||
  channel.proposal ||
  ['budget.extend', 'policy.change'].includes(kind) ||
  (kind === 'change.land' && channel.own);

/** A denied call's key is never taken out again. */
const mostAwaited = 10_000;

const gone: Decision = { verdict: 'deny', rule: 'limits.gone', reason: 'The agent stopped waiting while it was held.' };

export function createLimits({ db, settings, changed }: LimitNeeds): Limits {
  const usage = openUsage(db);
  const accounts = openAccounts(db, usage.tokens);
  const pause = openPause(db);

  /** Waits out a pause and any spent budget. `admit` runs in the same tick as the last look, so no two take one slot. */
  async function waitForRoom(
    action: Action,
    account: Account,
    dispatch: Dispatch,
    signal?: AbortSignal,
  ): Promise<Decision | null> {
    const tool = isTool(action.kind);
    const limits: Limit[] = tool || action.kind === 'model.request' ? ['tokens', 'minutes'] : [];
    if (tool) limits.push('actions', 'repeats');
    while (!signal?.aborted) {
      const { budgets } = settings();
      if (tool) lookForRepeats(action, account);
      const limit = firstSpent(account, budgets, limits);
      const lifted = pause.lifted();
      if (lifted) await stopped(account, lifted, signal);
      else if (!limit) return tool ? admit(action, account) : null;
      else {
        const why = account.refused.get(limit) ?? (await stopped(account, ask(account, limit, dispatch), signal));
        if (why && firstSpent(account, settings().budgets, limits) === limit) return overBudget(limit, why);
      }
    }
    return gone;
  }

  function ask(account: Account, limit: Limit, dispatch: Dispatch) {
    if (account.asking) return account.asking.answer;
    const withdraw = new AbortController();
    const answer = extend(account, limit, settings().budgets[limit] ?? 0, dispatch, withdraw.signal).finally(() => {
      account.asking = null;
      accounts.save(account);
    });
    account.asking = { limit, answer, withdraw };
    return answer;
  }

  const withThis = (action: Action, { recent, extra }: Account) => {
    // Two edits of one file look the same when the adapter cannot give their content.
    const blind = action.kind === 'file.write' && action.args.content === undefined;
    const limit = (settings().budgets.repeats ?? 0) + extra.repeats;
    return withAction(recent, blind ? action.key : action.fingerprint, limit);
  };

  function lookForRepeats(action: Action, account: Account) {
    account.used.repeats = repeatsAtEnd(withThis(action, account)) - 1;
    if (account.used.repeats > 0) return;
    account.extra.repeats = 0;
    account.refused.delete('repeats');
  }

  function admit(action: Action, account: Account) {
    const { budgets } = settings();
    account.recent = withThis(action, account);
    if (account.charged.size >= mostAwaited) account.charged.clear();
    account.charged.set(action.key, account.recent.at(-1));
    account.used.actions++;
    account.used.repeats++;
    // A write costs a sync to disk. With no budget at stake, the counts are saved with the next response or turn.
    if (budgets.actions || budgets.minutes) accounts.save(account);
    return warning(account, budgets, account.used, 'model');
  }

  return {
    guard(action, channel, dispatch) {
      if (isExempt(action, channel)) return null;
      const account = accounts.of(action.maker.id);
      countTime(account, action.kind);
      if (action.kind === 'prompt' || action.kind === 'session.start') account.refused.clear();
      if (action.kind === 'prompt' || account.awaited.size >= mostAwaited) account.awaited.clear();
      if (!channel.detached) account.awaited.add(action.key);
      if (action.kind === 'model.response') {
        const tokens = account.used.tokens + action.args.inputTokens + action.args.outputTokens;
        return warning(account, settings().budgets, { ...account.used, tokens }, 'person');
      }
      return neverHeld.includes(action.kind) ? null : waitForRoom(action, account, dispatch, channel.signal);
    },
    count(action) {
      if (action.maker.adapter === 'canary') return;
      const account = accounts.of(action.maker.id);
      account.charged.delete(action.key);
      // The time since the guard was spent waiting for a checker, unless the agent had gone on without the answer.
      if (account.awaited.delete(action.key) && account.since !== null) account.since = performance.now();
      if (action.kind === 'session.end' || (action.kind === 'turn.end' && !action.args.background)) {
        account.since = null;
        accounts.save(account);
      }
      if (action.kind === 'model.response' && action.args.inputTokens + action.args.outputTokens > 0) {
        const { inputTokens, outputTokens } = action.args;
        account.used.tokens += inputTokens + outputTokens;
        db.transaction(() => {
          usage.add(account.id, inputTokens, outputTokens, null);
          accounts.save(account);
        })();
        changed('controls');
      }
    },
    excuse(agent, key = '') {
      const account = accounts.of(agent);
      const at = account.recent.lastIndexOf(account.charged.get(key) ?? '');
      account.since = null;
      if (account.charged.delete(key)) account.used.actions--;
      if (at >= 0) account.recent.splice(at, 1);
    },
    reconsider() {
      for (const account of accounts.all()) {
        const { asking } = account;
        if (asking && !firstSpent(account, settings().budgets, [asking.limit])) asking.withdraw.abort();
      }
    },
    paused: () => pause.lifted() !== null,
    setPaused(paused) {
      pause.set(paused);
      changed('controls');
    },
    cost(agentId, usd) {
      const account = accounts.of(agentId);
      if (!Number.isFinite(usd) || usd <= 0 || usd === account.reportedUsd) return;
      // A total that has fallen belongs to a new session.
      const added = usd > account.reportedUsd ? usd - account.reportedUsd : usd;
      account.reportedUsd = usd;
      db.transaction(() => {
        usage.add(agentId, 0, 0, added);
        accounts.save(account);
      })();
      changed('controls');
    },
    usage: usage.list,
  };
}
