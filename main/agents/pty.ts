import type { EventEmitter } from 'node:events';
import { readSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { IPty } from 'node-pty';

const mostUnread = 256 * 1024;
/** While a program takes no input, the pause between tries grows to this. */
const longestPauseMs = 50;

type UnixPty = IPty & EventEmitter & { fd: number; _socket: Socket };

/** What is left in a pty whose program has gone. Reading past it fails. */
function unread(fd: number): string {
  const buffer = Buffer.allocUnsafe(mostUnread);
  let [length, read] = [0, 1];
  try {
    for (; read > 0 && length < mostUnread; length += read)
      read = readSync(fd, buffer, length, mostUnread - length, null);
  } catch {}
  return buffer.toString('utf8', 0, length);
}

/** All of it. Once the program has gone, Node takes a short read for the end, and a pty gives only 4 KB to a read. */
export function onOutput(pty: IPty, take: (data: string) => unknown): void {
  const stream = pty as UnixPty;
  pty.onData(take);
  stream.once('end', () => {
    const rest = unread(stream.fd);
    if (rest) take(rest);
  });
}

export type PtyInput = Pick<IPty, 'write' | 'resize'>;

/**
 * In place of node-pty's own, which spin while a program takes no input, and go on using the pty's descriptor once it is
 * closed. What waited then goes into whichever file or socket is opened next.
 */
export function inputTo(pty: IPty): PtyInput {
  const { fd, _socket: socket } = pty as UnixPty;
  const waiting: Buffer[] = [];

  function drain(pauseMs = 1): void {
    try {
      for (let next = waiting[0]; next && !socket.destroyed; next = waiting[0]) {
        const rest = next.subarray(writeSync(fd, next));
        if (rest.length > 0) waiting[0] = rest;
        else waiting.shift();
        pauseMs = 1;
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN')
        return void setTimeout(drain, pauseMs, Math.min(2 * pauseMs, longestPauseMs));
    }
    waiting.length = 0;
  }

  return {
    write: (data) => waiting.push(Buffer.from(data)) === 1 && drain(),
    resize: (cols, rows) => socket.destroyed || pty.resize(cols, rows),
  };
}

export function hasProgram({ pid }: IPty): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
