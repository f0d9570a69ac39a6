// Appends until it is killed, and prints each seq once it is durable.
import { openLedger } from '../../../main/ledger/ledger.ts';
import { openStore } from '../../../main/store/open.ts';
import { Settings } from '../../../protocol/settings.ts';

const [home, last] = process.argv.slice(2);
const ledger = openLedger({ db: openStore(home), home, settings: () => Settings.parse({}), changed() {} });
setInterval(() => {
  const { seq } = ledger.append(
    { identity: 'system', point: 'startup', decision: 'allow', reason: 'test' },
    { summary: 'x' },
  );
  queueMicrotask(() => (seq === Number(last) ? process.kill(process.pid, 'SIGKILL') : console.log(seq)));
}, 1);
