import type { ComponentProps } from 'react';
import { useAttempt } from '../state/attempt.ts';
import type { Command } from '../state/commands.ts';
import { Button } from '../ui/button.tsx';

/** There only while its command can run, and busy until that ends. */
export function CommandButton({ command, ...rest }: { command: Command } & ComponentProps<typeof Button>) {
  const { busy, run } = useAttempt();
  if (command.disabled) return null;
  return (
    <Button icon={command.icon} busy={busy} onClick={() => run(async () => command.run())} {...rest}>
      {command.title}
    </Button>
  );
}
