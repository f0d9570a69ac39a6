import { Columns2, Eye, MessageSquarePlus, PanelLeft, Search } from 'lucide-react';
import type { RefObject } from 'react';
import { useCommands } from '../state/commands.ts';
import { useLayout } from './code-style.ts';
import type { CodeHandle, Reading } from './use-reading.ts';

export const togglePanel = () => useLayout.setState(({ panel }) => ({ panel: !panel }));
const toggleStyle = () => useLayout.setState(({ style }) => ({ style: style === 'split' ? 'unified' : 'split' }));

export function useReadingCommands(reading: Reading, code: RefObject<CodeHandle | null>): void {
  const { files, current } = reading;

  function step(by: number) {
    const next = current && files[files.indexOf(current) + by];
    if (next) reading.goTo(next.path);
  }

  function toggleViewed() {
    if (!current) return;
    const seen = !reading.isViewed(current);
    reading.markViewed(current, seen);
    if (seen) step(1);
  }

  function comment() {
    const selected = code.current?.getSelectedLines();
    if (selected) return reading.comment(selected.id, selected.range);
    const [hunk] = current?.diff.hunks ?? [];
    if (!current || !hunk) return;
    const [lead] = hunk.hunkContent;
    const added = hunk.hunkContent.find((part) => part.type === 'change')?.additions;
    const end = (added ? hunk.additionStart : hunk.deletionStart) + (lead?.type === 'context' ? lead.lines : 0);
    reading.goTo(current.path);
    reading.comment(current.path, { start: end, end, side: added ? 'additions' : 'deletions' });
  }

  useCommands('Diff', [
    { title: 'Next file', keys: 'n', repeats: true, run: () => step(1) },
    { title: 'Previous file', keys: 'p', repeats: true, run: () => step(-1) },
    { title: 'Mark the file viewed', keys: 'v', icon: Eye, run: toggleViewed },
    { title: 'Comment on the line', keys: 'c', icon: MessageSquarePlus, disabled: !reading.canComment, run: comment },
    { title: 'Split or unified', keys: 's', icon: Columns2, run: toggleStyle },
    { title: 'Show or hide the files', keys: 'b', icon: PanelLeft, run: togglePanel },
    { title: 'Find in the diff', keys: 'mod+f', icon: Search, run: () => code.current?.openSearch({ mode: 'find' }) },
  ]);
}
