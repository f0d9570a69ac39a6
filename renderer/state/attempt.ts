import { useState } from 'react';

/** Runs what a form or a button asks for, and keeps the refusal to show beside it. `run` tells whether it worked. */
export function useAttempt() {
  const [state, setState] = useState<{ busy: boolean; error: string | null }>({ busy: false, error: null });
  async function run(work: () => Promise<unknown>): Promise<boolean> {
    setState({ busy: true, error: null });
    try {
      await work();
      setState({ busy: false, error: null });
      return true;
    } catch (error) {
      setState({ busy: false, error: (error as Error).message });
      return false;
    }
  }
  return { ...state, run };
}
