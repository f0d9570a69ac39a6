import { parentPort, workerData } from 'node:worker_threads';
import { verifyLedger } from './verify.ts';

let reported = 0;
const onProgress = (fraction: number) => {
  if (Math.abs(fraction - reported) < 0.02) return;
  reported = fraction;
  parentPort?.postMessage(fraction);
};
parentPort?.postMessage(await verifyLedger(workerData, { onProgress }));
