import { DropdownMenu } from 'radix-ui';
import { Fragment, type ReactElement } from 'react';
import { type Command, keysOf } from '../state/commands.ts';
import { Kbd } from './kbd.tsx';

export interface MenuItem extends Command {
  danger?: boolean;
  /** Begins a new group. */
  divided?: boolean;
}

/** `children` is the button that opens it. */
export function Menu({ items, children }: { items: MenuItem[]; children: ReactElement }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
          {items.map((item) => (
            <Fragment key={item.title}>
              {item.divided && <hr />}
              <DropdownMenu.Item
                className={item.danger ? 'menu-item row danger' : 'menu-item row'}
                disabled={item.disabled}
                onSelect={() => item.run()}
              >
                <CommandLabel command={item} />
              </DropdownMenu.Item>
            </Fragment>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function CommandLabel({ command }: { command: Command }) {
  const [keys] = keysOf(command);
  return (
    <>
      {command.icon ? <command.icon /> : <span className="lucide" />}
      <span className="grow truncate">{command.title}</span>
      {keys && <Kbd keys={keys} />}
    </>
  );
}
