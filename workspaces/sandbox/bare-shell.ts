import { systemTool } from './system-tool.ts';

/** Node's children inherit the master side of every open pty, with which one agent could type into another's terminal. */
const closeInherited = `for fd in /dev/fd/*; do fd=\${fd##*/}; [ "$fd" -lt "$keep" ] || eval "exec $fd>&-"; done`;

/**
 * The command that runs one of Belay's own scripts with only its first `keep` descriptors open. Given a socket as
 * input, bash would read ~/.bashrc, and an agent's home is the agent's to write.
 */
export const bareShell = (script: string, args: string[], keep = 3): [string, ...string[]] => [
  systemTool('bash'),
  ...['--norc', '-p', '-c', `keep=${keep}; ${closeInherited}\n${script}`, 'belay', ...args],
];
