import { Plus, X } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { flushSync } from 'react-dom';
import type { Settings } from '../../protocol/settings.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Input } from '../ui/fields.tsx';

export interface Form {
  settings: Settings;
  edit(part: Partial<Settings>): void;
}

interface Titled {
  title: string;
  about?: string;
}

export function Setting({ title, about, children }: Titled & { children: ReactNode }) {
  return (
    <div className="setting row">
      <div className="grow">
        <h3>{title}</h3>
        {about && <p className="muted">{about}</p>}
      </div>
      {children}
    </div>
  );
}

interface NumberProps extends Titled {
  value: number | null;
  unit: string;
  min?: number;
  /** What an empty field means. Without it, a number is required. */
  none?: string;
  onChange(value: number | null): void;
}

export function NumberSetting({ value, unit, min = 1, none, onChange, ...titled }: NumberProps) {
  return (
    <Setting {...titled}>
      <Input
        type="number"
        className="numeric"
        aria-label={titled.title}
        min={min}
        required={!none}
        placeholder={none}
        value={value ?? ''}
        onChange={({ target }) => onChange(target.value ? target.valueAsNumber : null)}
      />
      <span className="unit muted">{unit}</span>
    </Setting>
  );
}

interface ListProps<T> extends Titled {
  /** One item, as in "Add host". */
  noun: string;
  items: T[];
  blank: T;
  onChange(items: T[]): void;
  children(item: T, replace: (item: T) => void): ReactNode;
}

export function ListSetting<T>({ noun, items, blank, onChange, children, ...titled }: ListProps<T>) {
  const list = useRef<HTMLDivElement>(null);
  function add() {
    flushSync(() => onChange([...items, blank]));
    list.current?.lastElementChild?.querySelector('input')?.focus();
  }
  return (
    <div ref={list} className="stack list-setting">
      <Setting {...titled}>
        <Button compact icon={Plus} onClick={add}>
          Add {noun}
        </Button>
      </Setting>
      {items.map((item, index) => (
        <div key={index} className="row">
          {children(item, (next) => onChange(items.with(index, next)))}
          <IconButton
            icon={X}
            label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </div>
      ))}
    </div>
  );
}

interface CellProps {
  label: string;
  example: string;
  value: string | number;
  type?: 'url' | 'number';
  optional?: boolean;
  onChange(value: string): void;
}

/** One field of a list's item. */
export function Cell({ label, example, optional, onChange, ...input }: CellProps) {
  return (
    <Input
      className="grow mono"
      aria-label={label}
      title={label}
      placeholder={example}
      required={!optional}
      {...input}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
