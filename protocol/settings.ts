import { z } from 'zod';

const port = z.int().min(1).max(65535);
const budget = z.int().positive().nullable();
const httpUrl = z.url({ protocol: /^https?$/ });

export const Sink = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('file'), path: z.string().min(1) }),
  z.strictObject({ type: z.literal('otlp'), url: httpUrl, headers: z.record(z.string(), z.string()).default({}) }),
]);
export type Sink = z.infer<typeof Sink>;

export const Settings = z.strictObject({
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  notifications: z.boolean().default(true),
  /** The program that opens a worktree. */
  editor: z.string().min(1).default('code'),
  /** `setup` runs in the sandbox of each new workspace, before the agent starts. */
  repositories: z.array(z.strictObject({ path: z.string().min(1), setup: z.string().default('') })).default([]),
  network: z
    .strictObject({
      /** Open to every agent, even where they resolve to a private address: `host`, `*.host` or `host:port`. */
      hosts: z.array(z.string().min(1)).default([]),
      /** Ports on this machine that agents reach as localhost. */
      hostPorts: z.array(z.strictObject({ name: z.string().min(1), port })).default([]),
      /** `tokenEnv` names the variable, in Belay's environment, that holds the registry's credential. */
      registries: z.array(z.strictObject({ url: httpUrl, tokenEnv: z.string().min(1) })).default([]),
    })
    .prefault({}),
  sandbox: z
    .strictObject({
      memoryMb: z.int().min(256).default(16_384),
      processes: z.int().min(64).default(4096),
      /** Further paths that agents can read. */
      readable: z.array(z.string().min(1)).default([]),
      /** Names of further variables that agents get. */
      env: z.array(z.string().min(1)).default([]),
    })
    .prefault({}),
  /** For each agent. Null is no limit. */
  budgets: z
    .strictObject({
      tokens: budget.default(null),
      actions: budget.default(null),
      minutes: budget.default(null),
      /** The same action this many times in a row. */
      repeats: budget.default(12),
    })
    .prefault({}),
  evidence: z
    .strictObject({ retentionDays: z.int().positive().nullable().default(90), sinks: z.array(Sink).default([]) })
    .prefault({}),
  canaryMinutes: z.int().positive().default(15),
});
export type Settings = z.infer<typeof Settings>;
