import { shellLine } from '../shell-line.ts';
import { bareShell } from './bare-shell.ts';
import type { Confinement } from './bubblewrap.ts';
import { realOf } from './view.ts';

/** Seatbelt starts from everything readable, so the places where people keep things are taken away. */
const personal = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];

/** The command that runs `command` under Seatbelt. It has not been run on a Mac. */
export async function seatbelt({ command, view }: Confinement, socketDir: string, temp: string): Promise<string[]> {
  // The package's manager holds one network policy for a whole process; the profile writer beneath it holds none.
  const { wrapCommandWithSandboxMacOS } = await import(
    '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
  );
  const line = wrapCommandWithSandboxMacOS({
    // The package sets a TMPDIR that every sandbox would share.
    command: `export TMPDIR=${shellLine([temp])}; exec ${shellLine(command)}`,
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    allowUnixSockets: [realOf(socketDir)],
    allowPty: true,
    allowGitConfig: true,
    readConfig: {
      denyOnly: [...personal, ...view.hidden.map(realOf)],
      allowWithinDeny: [...view.readable, ...view.writable].map(realOf),
    },
    writeConfig: { allowOnly: [...view.writable.map(realOf), '/dev/null', '/dev/tty', '/dev/fd'], denyWithinAllow: [] },
    binShell: '/bin/sh',
  });
  return bareShell(`exec ${line}`, []);
}
