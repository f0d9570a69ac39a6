const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const minute = new Intl.DateTimeFormat(undefined, { timeStyle: 'short', hourCycle: 'h23' });
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export const hoursAgo = (hours: number): string => new Date(Date.now() - hours * 3_600_000).toISOString();

/** The time of day, with the date unless it is today's. A tampered receipt may hold anything as its time. */
export function formatTime(iso: string, { seconds = false } = {}): string {
  const time = new Date(iso);
  if (Number.isNaN(time.getTime())) return '?';
  if (time.toDateString() !== new Date().toDateString()) return `${day.format(time)} ${minute.format(time)}`;
  return (seconds ? clock : minute).format(time);
}

export const spans = [
  { hours: 1, label: 'Last hour' },
  { hours: 24, label: 'Last 24 hours' },
  { hours: 24 * 7, label: 'Last 7 days' },
];
