import type { Shipped } from '../../protocol/approvals.ts';
import { type RivalNeeds, refuseSecondAttempt } from '../backlog/rivals.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { type Approvals, isDiff } from '../queue/approvals.ts';
import type { Queue } from '../queue/queue.ts';
import { choicesOf, type Votes } from '../queue/votes.ts';
import type { CardOf } from '../review/card.ts';
import type { Gates } from '../review/gates/gates.ts';
import type { Review } from '../review/review.ts';
import { commitOf } from '../review/shipments.ts';
import { digest } from '../store/fingerprint.ts';
import type { Handlers } from './handlers.ts';
import type { Signing } from './web/signing.ts';

interface QueueHandlerNeeds extends RivalNeeds {
  approvals: Pick<Approvals, 'get' | 'pending' | 'recent' | 'leftTheLine'>;
  queue: Pick<Queue, 'view'>;
  review: Pick<Review, 'decide' | 'glance'>;
  gates: Pick<Gates, 'override' | 'rerun'>;
  cardOf: CardOf;
  votes: Pick<Votes, 'standingOf' | 'withdraw'>;
  signing: Signing;
  ledger: Pick<Ledger, 'find'>;
}

export const queueHandlers = ({
  approvals,
  queue,
  review,
  gates,
  cardOf,
  ledger,
  votes,
  signing,
  ...backlog
}: QueueHandlerNeeds) =>
  ({
    'queue.list': () => approvals.pending().map(queue.view),
    async 'queue.show'({ id }) {
      const { agent, kind, state } = approvals.get(id);
      if (state === 'pending' && isDiff(kind)) await review.glance(agent);
      return cardOf(id);
    },
    async 'queue.challenge'(asked, { checker }) {
      const choice = await review.decide.spellOut(asked);
      return { choice, request: signing.request(checker, choice, digest(choicesOf(approvals.get(choice.id), choice))) };
    },
    async 'queue.approve'({ assertion, ...choice }, { checker }) {
      refuseSecondAttempt(approvals.get(choice.id), { ...backlog, approvals });
      const prove = assertion && signing.proverOf(checker, choice, assertion);
      const { result, needsMore } = await review.decide.approve(choice, checker, prove);
      const row = approvals.get(choice.id);
      const awaits = needsMore ? (await votes.standingOf(row)).quorum : undefined;
      return { approval: queue.view(row), result: result as Shipped | undefined, awaits };
    },
    async 'queue.reject'(no, { checker }) {
      await review.decide.reject(no, checker);
      return queue.view(approvals.get(no.id));
    },
    'queue.withdraw'({ id }, { checker }) {
      review.decide.withdraw(id, checker);
      return queue.view(approvals.get(id));
    },
    'line.recent': () =>
      approvals
        .leftTheLine()
        .map((row) => ({ ...queue.view(row), commit: commitOf(row, ledger) }))
        .filter(({ state, commit }) => state !== 'approved' || commit),
    async 'gates.override'(input, { checker }) {
      await gates.override(input, checker);
      // Those who voted before counted on this gate.
      votes.withdraw(input.id);
    },
    'gates.rerun': ({ id }, { checker }) => gates.rerun(id, checker),
  }) satisfies Partial<Handlers>;
