import { useEffect } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';

const absenceMs = 15 * 60_000;
const usePresence = create(persist(() => ({ seen: 0, left: 0 }), { name: 'evidence-presence' }));

function present(): void {
  const { seen } = usePresence.getState();
  const gap = Date.now() - seen;
  if (gap > 10_000) usePresence.setState({ seen: Date.now(), ...(gap > absenceMs && { left: seen }) });
}

/** When the checker last stopped looking at the evidence for a while, or 0. A window left open does not count as looking. */
export function useAway(): number {
  useEffect(() => {
    present();
    const watching = new AbortController();
    for (const type of ['pointermove', 'keydown']) window.addEventListener(type, present, { signal: watching.signal });
    return () => watching.abort();
  }, []);
  return usePresence((presence) => presence.left);
}
