import { useEffect, useState } from 'react';

/** What was typed, once the typing pauses. */
export function useSettled(typed: string): string {
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(setSettled, 250, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}
