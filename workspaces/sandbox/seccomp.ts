import { constants } from 'node:os';

/** From the kernel's system call tables. `refused` is add_key, request_key, keyctl and io_uring_setup. */
const architectures: Record<string, { audit: number; socket: number; ioctl: number; refused: number[] }> = {
  x64: { audit: 0xc000003e, socket: 41, ioctl: 16, refused: [248, 249, 250, 425] },
  arm64: { audit: 0xc00000b7, socket: 198, ioctl: 29, refused: [217, 218, 219, 425] },
};
const [AF_VSOCK, TIOCSTI, TIOCLINUX, X32_CALLS] = [40, 0x5412, 0x541c, 0x40000000];
const field = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const allow: Instruction = [0x06, 0, 0, 0x7fff0000];
const refuse: Instruction = [0x06, 0, 0, 0x00050000 | constants.errno.EPERM];
const when = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];

/**
 * A filter for what namespaces do not separate: the kernel's keyrings, sockets to a virtual machine's host, and typing
 * into a terminal. io_uring goes too, since it opens sockets with no system call to filter.
 */
export function seccompFilter(): Buffer {
  const numbers = architectures[process.arch];
  if (!numbers) throw new Error(`The sandbox supports x64 and arm64, and this machine is ${process.arch}.`);
  const native: Instruction[] = [
    load(field.call),
    [0x35, 0, 1, X32_CALLS],
    refuse,
    ...numbers.refused.flatMap((call) => when(call, refuse)),
    ...when(numbers.socket, load(field.firstArgument), ...when(AF_VSOCK, refuse), allow),
    ...when(numbers.ioctl, load(field.secondArgument), ...when(TIOCSTI, refuse), ...when(TIOCLINUX, refuse)),
    allow,
  ];
  const program = [load(field.architecture), ...when(numbers.audit, ...native), refuse];
  const words = program.flatMap(([code, ifTrue, ifFalse, operand]) => [
    code | (ifTrue << 16) | (ifFalse << 24),
    operand,
  ]);
  return Buffer.from(Uint32Array.from(words).buffer);
}
