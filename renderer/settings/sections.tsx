import type { Settings, Sink } from '../../protocol/settings.ts';
import { Select } from '../ui/fields.tsx';
import { Section } from '../ui/section.tsx';
import { Cell, ListSetting, NumberSetting } from './setting.tsx';

interface Form {
  settings: Settings;
  edit(part: Partial<Settings>): void;
}

export function RepositorySettings({ settings, edit }: Form) {
  return (
    <Section title="Repositories">
      <div className="card rows">
        <ListSetting
          title="Remembered repositories"
          about="A setup command runs in the sandbox of each new workspace, before the agent starts."
          noun="repository"
          items={settings.repositories}
          blank={{ path: '', setup: '' }}
          onChange={(repositories) => edit({ repositories })}
        >
          {(item, replace) => (
            <>
              <Cell
                label="Repository path"
                example="/path/to/repository"
                value={item.path}
                onChange={(path) => replace({ ...item, path })}
              />
              <Cell
                optional
                label="Setup command"
                example="setup command, such as npm ci"
                value={item.setup}
                onChange={(setup) => replace({ ...item, setup })}
              />
            </>
          )}
        </ListSetting>
      </div>
    </Section>
  );
}

export function NetworkSettings({ settings: { network }, edit }: Form) {
  const change = (part: Partial<Settings['network']>) => edit({ network: { ...network, ...part } });
  return (
    <Section
      title="Network"
      about="Common package registries and documentation sites are open already. Any other host asks once for each agent."
    >
      <div className="card rows">
        <ListSetting
          title="Open hosts"
          about="Open to every agent, even at a private address."
          noun="host"
          items={network.hosts}
          blank=""
          onChange={(hosts) => change({ hosts })}
        >
          {(host, replace) => <Cell label="Host" example="host, *.host or host:port" value={host} onChange={replace} />}
        </ListSetting>
        <ListSetting
          title="Ports on this machine"
          about="Agents reach these as localhost, such as your database."
          noun="port"
          items={network.hostPorts}
          blank={{ name: '', port: 0 }}
          onChange={(hostPorts) => change({ hostPorts })}
        >
          {(item, replace) => (
            <>
              <Cell
                label="Port name"
                example="postgres"
                value={item.name}
                onChange={(name) => replace({ ...item, name })}
              />
              <Cell
                type="number"
                label="Port"
                example="5432"
                value={item.port || ''}
                onChange={(port) => replace({ ...item, port: Number(port) })}
              />
            </>
          )}
        </ListSetting>
        <ListSetting
          title="Private registries"
          about="Name the variable in Belay's environment that holds the credential."
          noun="registry"
          items={network.registries}
          blank={{ url: '', tokenEnv: '' }}
          onChange={(registries) => change({ registries })}
        >
          {(item, replace) => (
            <>
              <Cell
                type="url"
                label="Registry address"
                example="https://npm.example.com"
                value={item.url}
                onChange={(url) => replace({ ...item, url })}
              />
              <Cell
                label="Credential variable"
                example="NPM_TOKEN"
                value={item.tokenEnv}
                onChange={(tokenEnv) => replace({ ...item, tokenEnv })}
              />
            </>
          )}
        </ListSetting>
      </div>
    </Section>
  );
}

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

const blankSinks: Record<Sink['type'], Sink> = {
  file: { type: 'file', path: '' },
  otlp: { type: 'otlp', url: '', headers: {} },
};

export function EvidenceSettings({ settings: { evidence }, edit }: Form) {
  const change = (part: Partial<Settings['evidence']>) => edit({ evidence: { ...evidence, ...part } });
  return (
    <Section title="Evidence">
      <div className="card rows">
        <NumberSetting
          title="Keep details for"
          about="Commands and output are then purged. Receipts stay."
          unit="days"
          none="Forever"
          value={evidence.retentionDays}
          onChange={(retentionDays) => change({ retentionDays })}
        />
        <ListSetting
          title="Sinks"
          about="Each gets every receipt, in order, and never the details."
          noun="sink"
          items={evidence.sinks}
          blank={blankSinks.file}
          onChange={(sinks) => change({ sinks })}
        >
          {(sink, replace) => (
            <>
              <Select
                aria-label="Kind of sink"
                value={sink.type}
                onChange={(event) => replace(blankSinks[event.target.value as Sink['type']])}
              >
                <option value="file">JSON Lines file</option>
                <option value="otlp">OpenTelemetry</option>
              </Select>
              {sink.type === 'file' ? (
                <Cell
                  label="Sink path"
                  example="/var/log/belay.jsonl"
                  value={sink.path}
                  onChange={(path) => replace({ ...sink, path })}
                />
              ) : (
                <Cell
                  type="url"
                  label="Collector address"
                  example="http://localhost:4318/v1/logs"
                  value={sink.url}
                  onChange={(url) => replace({ ...sink, url })}
                />
              )}
            </>
          )}
        </ListSetting>
      </div>
    </Section>
  );
}
