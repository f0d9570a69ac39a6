import { app, dialog } from 'electron';
import type { Agent } from '../../protocol/agents.ts';
import type { Call } from '../../protocol/control.ts';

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

export async function runningAgents(call: Call): Promise<Agent[]> {
  // Loaded late, since it brings zod with it.
  const { isRunning } = await import('../../protocol/agents.ts');
  return (await call('agents.list', {})).filter((agent) => isRunning(agent.state));
}

/** Every way out stops the supervisor, whose end ends the app. A person is first told what that interrupts. */
export function guardQuit(call: Call, stop: () => void): void {
  let asking = false;
  app.on('before-quit', async (event) => {
    event.preventDefault();
    if (asking) return;
    asking = true;
    const agents = await runningAgents(call).catch(() => []);
    if (agents.length === 0 || (await confirmInterruption(agents))) stop();
    asking = false;
  });
  // Nobody is there to answer a dialog at logout or on Ctrl-C.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
}
