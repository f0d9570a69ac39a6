import type { Area } from '../../protocol/control.ts';
import type { Details, Receipt, ReceiptFields } from '../../protocol/receipts.ts';
import type { Settings } from '../../protocol/settings.ts';
import { explained } from '../store/failure.ts';
import type { Db } from '../store/open.ts';
import { openChain } from './chain.ts';
import { openDetails } from './details.ts';
import { createKey, readKey } from './key.ts';
import { openQueries } from './queries.ts';

export function openLedger({ db, home, changed }: { db: Db; home: string; settings(): Settings; changed(area: Area): void }) {
  const closing = new AbortController();
  const chain = openChain(db, readKey(home) ?? createKey(home));
  const details = openDetails(db, closing.signal);
  const write = db.transaction((fields: ReceiptFields, text?: Details) => {
    const receipt = chain.extend(fields);
    if (text) details.add(receipt, text);
    return receipt;
  });
  return {
    ...openQueries(db),
    append(fields: ReceiptFields, text?: Details): Receipt {
      try {
        const receipt = write.immediate(fields, text);
        changed('evidence');
        return receipt;
      } catch (error) {
        throw explained(error);
      }
    },
    broken: (): string | null => null,
    close: async (): Promise<void> => closing.abort(),
  };
}
export type Ledger = ReturnType<typeof openLedger>;
