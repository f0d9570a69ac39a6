import type { Area } from '../../protocol/control.ts';
import { openCheckpoints } from '../agents/checkpoints.ts';
import { openAgentRecords } from '../agents/records.ts';
import { createRedactors } from '../agents/redactors.ts';
import { createStates } from '../agents/state.ts';
import { createSurroundings } from '../agents/surroundings.ts';
import { openAttemptTable } from '../backlog/attempt-table.ts';
import { openDependencies } from '../backlog/dependencies.ts';
import { openTaskTable } from '../backlog/task-table.ts';
import type { Log } from '../config/log.ts';
import { openSettings } from '../config/settings.ts';
import { createGitHub } from '../github/client.ts';
import { openLedger } from '../ledger/ledger.ts';
import { createProviders } from '../limits/providers.ts';
import { createStalls } from '../limits/stalls.ts';
import { openReservations } from '../pipeline/reservations.ts';
import { openPolicies } from '../policy/policies.ts';
import { openApprovals } from '../queue/approvals.ts';
import { openCheckers } from '../queue/checkers.ts';
import { openLineTable } from '../queue/line-table.ts';
import { openVotes } from '../queue/votes.ts';
import { openOpinions } from '../review/opinions.ts';
import { createEvents } from '../store/events.ts';
import { openStore } from '../store/open.ts';

export type Stores = Awaited<ReturnType<typeof openStores>>;

/** The first step of a start: what is kept in the data folder. */
export async function openStores(home: string, userEnv: NodeJS.ProcessEnv, log: Log, closing: AbortSignal) {
  const events = createEvents(log.fault);
  const changed = (area: Area) => void events.emit('area.changed', { area });
  log.onFault(() => changed('controls'));
  const settingsFile = openSettings(home, () => changed('settings'));
  const { get: settings, setupOf } = settingsFile;
  const db = openStore(home);
  const policies = await openPolicies({ home, changed });
  const reservations = openReservations(db);
  const checkpoints = openCheckpoints(db);
  const ledger = openLedger({
    db,
    home,
    settings,
    changed,
    onFault: log.fault,
    onWritable: () => void events.emit('ledger.writable', {}),
    onSetAside() {
      reservations.forgetReceipts();
      checkpoints.forgetReceipts();
    },
  });
  const approvals = openApprovals(db, log.fault);
  const { setStanding, ...agents } = openAgentRecords(db, home, changed, log.fault);
  events.on('ledger.writable', agents.flush);
  const states = createStates(agents, setStanding, events);
  const redactorOf = createRedactors(agents);
  const checkers = openCheckers({ db, ledger, events });
  return {
    home,
    userEnv,
    log,
    events,
    changed,
    settingsFile,
    settings,
    setupOf,
    db,
    policies,
    reservations,
    checkpoints,
    ledger,
    approvals,
    table: openLineTable(db),
    tasks: openTaskTable(db, changed, log.fault),
    opinions: openOpinions(db, changed, log.fault),
    dependencies: openDependencies(db),
    attempts: openAttemptTable(db, events, log.fault),
    checkers,
    votes: openVotes({ db, ledger, events, approvals, checkers, policies, agents }),
    agents,
    states,
    redactorOf,
    github: createGitHub(userEnv, closing),
    surroundings: createSurroundings(changed, settings),
    stalls: createStalls(events),
    providers: createProviders(),
  };
}
