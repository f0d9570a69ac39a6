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

/** 8 s, 12 min, 4 h 59 min */
export function formatSpan(from: string, to: string): string {
  const seconds = Math.max(1, Math.round((Date.parse(to) - Date.parse(from)) / 1000));
  const minutes = Math.round(seconds / 60);
  if (Number.isNaN(seconds)) return '?';
  if (seconds < 90) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const spans = [
  { hours: 1, label: 'Last hour' },
  { hours: 24, label: 'Last 24 hours' },
  { hours: 24 * 7, label: 'Last 7 days' },
];
