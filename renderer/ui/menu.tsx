import { ContextMenu, DropdownMenu } from 'radix-ui';
import { Fragment, type ReactElement } from 'react';
import { type Command, keysOf } from '../state/commands.ts';
import { Kbd } from './kbd.tsx';

export interface MenuItem extends Command {
  danger?: boolean;
  /** Begins a new group. */
  divided?: boolean;
}

interface Props {
  items: MenuItem[];
  /** What opens it. */
  children: ReactElement;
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

function Items({ items, Item }: { items: MenuItem[]; Item: typeof DropdownMenu.Item }) {
  return items.map((item) => (
    <Fragment key={item.title}>
      {item.divided && <hr />}
      <Item
        className={item.danger ? 'menu-item row danger' : 'menu-item row'}
        disabled={item.disabled}
        onSelect={() => item.run()}
      >
        <CommandLabel command={item} />
      </Item>
    </Fragment>
  ));
}

export function Menu({ items, children }: Props) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
          <Items items={items} Item={DropdownMenu.Item} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function RightClickMenu({ items, children }: Props) {
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild>{children}</ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content className="menu" collisionPadding={8}>
          <Items items={items} Item={ContextMenu.Item} />
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}
