import { constants, open, realpath } from 'node:fs/promises';
import { sep } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';

const tailBytes = 4 * 1024 * 1024;
const waitsMs = [0, 10, 50, 200, 500, 1000];
const Completed = z.object({ payload: z.object({ item: z.object({ id: z.string(), exit_code: z.int() }) }) });

/** The agent can write here, so the path may lead elsewhere or to a pipe. */
async function readTail(path: string, folder: string): Promise<Buffer> {
  const real = await realpath(path);
  if (!real.startsWith((await realpath(folder)) + sep)) throw new Error('Not a transcript');
  const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { size } = await file.stat();
    const length = Math.min(size, tailBytes);
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, size - length);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

function exitCodeIn(tail: Buffer, callId: string): number | undefined {
  const at = tail.lastIndexOf(`"id":${JSON.stringify(callId)}`);
  const end = tail.indexOf('\n', at);
  if (at < 0 || end < 0) return undefined;
  const line = tail.toString('utf8', tail.lastIndexOf('\n', at) + 1, end);
  return Completed.safeParse(JSON.parse(line)).data?.payload.item.exit_code;
}

/** Codex's hook gives a command's output but not its exit status, which reaches the transcript at about the same time. */
export async function exitCodeOf(callId: string, transcript: string, folder: string): Promise<number | undefined> {
  try {
    for (const wait of waitsMs) {
      if (wait) await setTimeout(wait);
      const exitCode = exitCodeIn(await readTail(transcript, folder), callId);
      if (exitCode !== undefined) return exitCode;
    }
  } catch {}
  return undefined;
}
