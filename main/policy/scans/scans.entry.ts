import { getPriority, setPriority } from 'node:os';
import { diffFiles } from '../../../workspaces/diff.ts';
import { serveJobs } from '../../../workspaces/jobs.ts';
import type { Workspace } from '../../../workspaces/workspace.ts';
import { scanForSecrets } from '../secret-scan.ts';
import { secretsInDiff } from './diff-secrets.ts';

// Actions come first. Only on Linux is a priority the thread's own.
if (process.platform === 'linux') setPriority(Math.max(getPriority(), 5));

const scans = {
  secretsInText: scanForSecrets,
  secretsInDiff,
  diffFiles: ({ ws, from, to, only }: { ws: Workspace; from: string; to: string; only?: string[] }) =>
    diffFiles(ws, from, to, only),
};

export type Scans = typeof scans;
serveJobs(scans);
