import { expect, onTestFinished, test, vi } from 'vitest';
import { createEvents } from '../../../main/store/events.ts';
import { waitWhileCalm } from '../../../main/supervisor/calm.ts';

function scene() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [events, closing, agents] = [createEvents(console.error), new AbortController(), { atWork: false }];
  const wait = waitWhileCalm(events, () => agents.atWork, closing.signal);
  /** Whether a wait that begins now is over after `meanwhile`. */
  async function endsAfter(meanwhile = () => {}) {
    let isOver = false;
    void wait().then(() => (isOver = true));
    await meanwhile();
    await vi.advanceTimersByTimeAsync(0);
    return isOver;
  }
  return { events, closing, agents, endsAfter };
}

test('chores keep to a slow beat after a minute without change, and only while no agent works', async () => {
  const { agents, endsAfter } = scene();
  expect(await endsAfter()).toBe(true);
  vi.advanceTimersByTime(60_000);
  for (let beat = 0; beat < 2; beat++) {
    expect(await endsAfter(() => vi.advanceTimersByTime(9000))).toBe(false);
    expect(await endsAfter(() => vi.advanceTimersByTime(500))).toBe(true);
  }
  agents.atWork = true;
  expect(await endsAfter()).toBe(true);
});

test('a change ends the wait at once and the calm for a minute, and quitting ends both for good', async () => {
  const { events, closing, endsAfter } = scene();
  vi.advanceTimersByTime(60_000);
  expect(await endsAfter(() => events.emit('area.changed', { area: 'queue' }))).toBe(true);
  vi.advanceTimersByTime(59_000);
  expect(await endsAfter()).toBe(true);
  vi.advanceTimersByTime(1000);
  expect(await endsAfter()).toBe(false);
  expect(await endsAfter(() => closing.abort())).toBe(true);
  expect(await endsAfter()).toBe(true);
});
