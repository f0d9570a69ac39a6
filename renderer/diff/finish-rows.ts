import { hiddenMarker } from './visible-text.tsx';

const hiddenCharacters = new Highlight();
CSS.highlights.set('hidden-character', hiddenCharacters);

/** A marker may span several syntax tokens, so it is painted as a range rather than wrapped in an element. */
function paintMarkers(root: ShadowRoot): void {
  for (const range of hiddenCharacters) {
    const { isConnected } = range.startContainer;
    if (!isConnected || range.startContainer.getRootNode() === root) hiddenCharacters.delete(range);
  }
  for (const line of root.querySelectorAll('[data-line]')) {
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

/** The viewer draws these as bare icons that only a pointer can reach. */
function nameButtons(root: ShadowRoot): void {
  for (const button of root.querySelectorAll<HTMLElement>('[data-expand-button]:not([tabindex])')) {
    button.tabIndex = 0;
    if (!button.textContent) button.ariaLabel = 'Show more lines';
    button.onkeydown = ({ key }) => (key === 'Enter' ? button.click() : undefined);
  }
}

/** Runs each time the viewer has drawn part of a file. */
export function finishRows({ shadowRoot }: HTMLElement): void {
  if (!shadowRoot) return;
  paintMarkers(shadowRoot);
  nameButtons(shadowRoot);
}
