import { getOrCreateWorkerPoolSingleton } from '@pierre/diffs/worker';
import HighlightWorker from '@pierre/diffs/worker/worker.js?worker';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { hiddenMarker } from './visible-text.tsx';

const highlighting = {
  theme: { light: 'github-light-high-contrast', dark: 'github-dark-default' },
  preferredHighlighter: 'highlights',
  lineDiffType: 'word-alt',
} as const;

/** Started by the first diff, and kept so that the next one opens at once. */
export const highlighterPool = () =>
  getOrCreateWorkerPoolSingleton({
    poolOptions: { workerFactory: () => new HighlightWorker(), poolSize: 1 },
    highlighterOptions: highlighting,
  });

const hiddenCharacters = new Highlight();
CSS.highlights.set('hidden-character', hiddenCharacters);

/** A marker may span several syntax tokens, so it is painted as a range rather than wrapped in an element. */
function paintMarkers(container: HTMLElement): void {
  for (const range of hiddenCharacters) {
    const { isConnected } = range.startContainer;
    if (!isConnected || range.startContainer.getRootNode() === container.shadowRoot) hiddenCharacters.delete(range);
  }
  for (const line of container.shadowRoot?.querySelectorAll('[data-line]') ?? []) {
    for (const { index, 0: marker } of line.textContent.matchAll(hiddenMarker)) {
      const [startContainer, startOffset] = locate(line, index);
      const [endContainer, endOffset] = locate(line, index + marker.length);
      hiddenCharacters.add(new StaticRange({ startContainer, startOffset, endContainer, endOffset }));
    }
  }
}

function locate(line: Element, offset: number): [Node, number] {
  const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  let left = offset;
  while (texts.nextNode() && left > (texts.currentNode as Text).length) left -= (texts.currentNode as Text).length;
  return [texts.currentNode, left];
}

export const codeStyle = {
  ...highlighting,
  themeType: 'system',
  // Nothing can be pushed out of sight to the right.
  overflow: 'wrap',
  diffIndicators: 'classic',
  hunkSeparators: 'line-info-basic',
  onPostRender: paintMarkers,
  unsafeCSS: `
    :host { --diffs-bg: var(--surface); }
    ::highlight(hidden-character) { background-color: var(--deny-solid); color: white; }
    [data-separator-content] { font-size: 12px; }
    [data-utility-button] { background-color: var(--accent-solid); color: white; }`,
} as const;

export const useLayout = create(
  persist(() => ({ style: 'unified' as 'unified' | 'split', panel: true }), { name: 'review-layout' }),
);
