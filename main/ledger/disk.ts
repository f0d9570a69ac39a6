import { jobsIn, threadOf } from '../../workspaces/jobs.ts';
import { entryFile } from '../config/app-files.ts';
import type { DiskJobs } from './disk.entry.ts';

/**
 * Waits for the disk on a thread of its own, so that keys and output pass meanwhile. In Node's thread pool an action
 * would queue behind the walk of any large workspace.
 */
export const diskAside = jobsIn<DiskJobs>(
  () => threadOf(entryFile('disk'), { maxYoungGenerationSizeMb: 2 }),
  3_600_000,
);
