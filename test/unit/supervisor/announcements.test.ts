import { expect, onTestFinished, test, vi } from 'vitest';
import { createClients } from '../../../main/checker-api/clients.ts';
import { createEvents } from '../../../main/store/events.ts';

test('a client hears of busy evidence twice a second and after its last change, and of the queue at once', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const events = createEvents(console.error);
  const [began, heard] = [Date.now(), []];
  createClients({}, events, () => null)(({ area }) => heard.push([area, Date.now() - began]));
  for (let ms = 0; ms <= 1100; ms += 10) {
    await events.emit('area.changed', { area: 'evidence' });
    if (ms === 100) await events.emit('area.changed', { area: 'queue' });
    vi.advanceTimersByTime(10);
  }
  vi.advanceTimersByTime(5000);
  expect(heard).toEqual([
    ['evidence', 30],
    ['queue', 130],
    ['evidence', 530],
    ['evidence', 1030],
    ['evidence', 1530],
  ]);
});
