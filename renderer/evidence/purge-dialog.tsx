import { useState } from 'react';
import { call } from '../state/bridge.ts';
import { Field, Select } from '../ui/fields.tsx';
import { plural } from '../ui/format.ts';
import { toast } from '../ui/toast.tsx';
import { FormDialog } from './form-dialog.tsx';
import { hoursAgo } from './times.ts';

export function PurgeDialog({ onPurged, onClose }: { onPurged(): void; onClose(): void }) {
  const [days, setDays] = useState(30);
  async function purge() {
    const { purged } = await call('evidence.purge', { before: hoursAgo(days * 24) });
    toast(`Purged the details of ${plural(purged, 'receipt')}.`);
    onPurged();
  }
  return (
    <FormDialog
      title="Purge details"
      description="Details are the commands, paths and output beside each receipt. Purging deletes them for good. The receipts stay, and the chain stays whole."
      verb="Purge"
      run={purge}
      onClose={onClose}
    >
      <Field label="Details to delete" hint="To purge on a schedule, set the retention in Settings.">
        <Select value={days} onChange={(event) => setDays(Number(event.target.value))}>
          {[30, 7, 1, 0].map((age) => (
            <option key={age} value={age}>
              {age ? `Older than ${plural(age, 'day')}` : 'All of them'}
            </option>
          ))}
        </Select>
      </Field>
    </FormDialog>
  );
}
