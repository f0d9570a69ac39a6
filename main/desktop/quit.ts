import { app, dialog } from 'electron';
import { type Agent, isRunning } from '../../protocol/agents.ts';
import type { Call } from '../../protocol/control.ts';
import type { Supervisor } from '../supervisor.ts';

const named = 8;

async function confirmInterruption(running: Agent[]): Promise<boolean> {
  const lines = running.slice(0, named).map(({ name, state }) => `${name} (${state})`);
  if (running.length > named) lines.push(`and ${running.length - named} more`);
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    title: 'Quit Belay',
    message: `Quit and interrupt ${running.length === 1 ? '1 agent' : `${running.length} agents`}?`,
    detail: `${lines.join('\n')}\n\nWorktrees and pending diffs are kept, and you can resume each agent later. To keep them running, close the window instead.`,
    buttons: ['Cancel', 'Quit'],
    defaultId: 0,
    cancelId: 0,
  });
  return response === 1;
}

/** Every way out closes the supervisor first, and a person is told what that interrupts. */
export function guardQuit({ supervisor, call }: { supervisor: Supervisor; call: Call }): void {
  const running = async () => (await call('agents.list', {})).filter((agent) => isRunning(agent.state));
  let asking = false;
  let closing: Promise<void> | undefined;

  function leave() {
    closing ??= supervisor.close().finally(() => app.exit(0));
  }

  app.on('before-quit', async (event) => {
    event.preventDefault();
    if (asking || closing) return;
    asking = true;
    const agents = await running().catch(() => []);
    if (agents.length === 0 || (await confirmInterruption(agents))) leave();
    asking = false;
  });
  // Nobody is there to answer a dialog at logout or on Ctrl-C.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, leave);
}
