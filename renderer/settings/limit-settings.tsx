import { Section } from '../ui/section.tsx';
import { Cell, type Form, ListSetting, NumberSetting } from './setting.tsx';

export function LimitSettings({ settings: { budgets, sandbox, canaryMinutes }, edit }: Form) {
  const budget = (key: keyof typeof budgets) => ({
    none: 'No limit',
    value: budgets[key],
    onChange: (value: number | null) => edit({ budgets: { ...budgets, [key]: value } }),
  });
  const cap = (key: 'memoryMb' | 'processes') => ({
    value: sandbox[key] || null,
    onChange: (value: number | null) => edit({ sandbox: { ...sandbox, [key]: value ?? 0 } }),
  });
  return (
    <>
      <Section
        title="Budgets"
        about="For each agent. It is warned first, then held in the queue for a one-time extension."
      >
        <div className="card rows">
          <NumberSetting title="Tokens" unit="tokens" {...budget('tokens')} />
          <NumberSetting title="Actions" unit="actions" {...budget('actions')} />
          <NumberSetting title="Time" unit="minutes" {...budget('minutes')} />
          <NumberSetting title="Repeats" about="The same action, in a row." unit="times" {...budget('repeats')} />
        </div>
      </Section>
      <Section
        title="Sandbox and canaries"
        about="Changes apply to agents launched from now on. Caps hold where the system allows."
      >
        <div className="card rows">
          <NumberSetting title="Memory cap" unit="MB" min={256} {...cap('memoryMb')} />
          <NumberSetting title="Process cap" unit="processes" min={64} {...cap('processes')} />
          <ListSetting
            title="Readable paths"
            about="Further files and folders that agents can read."
            noun="path"
            items={sandbox.readable}
            blank=""
            onChange={(readable) => edit({ sandbox: { ...sandbox, readable } })}
          >
            {(path, replace) => <Cell label="Readable path" example="/opt/toolchain" value={path} onChange={replace} />}
          </ListSetting>
          <ListSetting
            title="Variables"
            about="Further variables of your environment that agents get."
            noun="variable"
            items={sandbox.env}
            blank=""
            onChange={(env) => edit({ sandbox: { ...sandbox, env } })}
          >
            {(name, replace) => <Cell label="Variable name" example="JAVA_HOME" value={name} onChange={replace} />}
          </ListSetting>
          <NumberSetting
            title="Fire canaries every"
            unit="minutes"
            value={canaryMinutes || null}
            onChange={(value) => edit({ canaryMinutes: value ?? 0 })}
          />
        </div>
      </Section>
    </>
  );
}
