import { Gauge } from 'lucide-react';
import type { Usage } from '../../protocol/controls.ts';
import { totalOf, useUsage } from '../agents/spending.ts';
import { formatCost, formatCount } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/placeholder.tsx';
import { Page, Section } from '../ui/section.tsx';

function UsageTable({ heading, groups }: { heading: string; groups: Map<string, Usage[]> }) {
  const rows = [...groups].map(([name, usage]) => ({ name, ...totalOf(usage) }));
  const most = Math.max(1, ...rows.map((row) => row.input + row.output));
  return (
    <div className="card">
      <table className="table usage">
        <thead>
          <tr>
            <th colSpan={2}>{heading}</th>
            <th className="numeric">Input tokens</th>
            <th className="numeric">Output tokens</th>
            <th className="numeric">Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, input, output, cost }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td className="usage-bar">
                <div style={{ width: `${((input + output) / most) * 100}%` }} />
              </td>
              <td className="numeric">{formatCount(input)}</td>
              <td className="numeric">{formatCount(output)}</td>
              <td className="numeric">{cost > 0 ? formatCost(cost) : <span className="muted">not reported</span>}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function UsageTab() {
  return (
    <Loaded query={useUsage()}>
      {(usage) => {
        if (usage.length === 0)
          return (
            <Empty icon={Gauge} title="No model call yet">
              Tokens are counted as calls pass through Belay's model gateway.
            </Empty>
          );
        const newestFirst = usage.toSorted((a, b) => b.day.localeCompare(a.day));
        return (
          <Page>
            <Section title="By day" about="Cost shows only where an agent's CLI reports it. Budgets are in Settings.">
              <UsageTable heading="Day" groups={Map.groupBy(newestFirst, ({ day }) => day)} />
            </Section>
            <Section title="By agent">
              <UsageTable heading="Agent" groups={Map.groupBy(newestFirst, ({ agent }) => agent)} />
            </Section>
          </Page>
        );
      }}
    </Loaded>
  );
}
