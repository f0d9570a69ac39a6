import { liveRange } from '../../workspaces/change.ts';
import { diffFiles, patch, readBlobs, readSource } from '../../workspaces/diff.ts';
import type { Maker } from '../dispatch/action.ts';
import type { Handlers } from './handlers.ts';

export function diffHandlers({
  makerOf,
}: {
  makerOf(nameOrId: string): Maker;
}): Handlers<'diff.live' | 'diff.files' | 'diff.patch' | 'diff.blobs' | 'diff.source'> {
  return {
    'diff.live': async ({ agent }) => ({ agent, ...(await liveRange(makerOf(agent).workspace)) }),
    'diff.files': ({ agent, from, to }) => diffFiles(makerOf(agent).workspace, from, to),
    'diff.patch': ({ agent, from, to }) => patch(makerOf(agent).workspace, from, to),
    'diff.blobs': ({ agent, blobs }) => readBlobs(makerOf(agent).workspace, blobs),
    'diff.source': ({ agent, tree, path }) => readSource(makerOf(agent).workspace, tree, path),
  };
}
