import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { allowed, exported, open, parseLines, tempFolder } from './folder.ts';

async function collector() {
  const state = { requests: [], records: [], answer: null };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    state.requests.push({ url: request.url, headers: request.headers, body, at: Date.now() });
    if (state.answer) return state.answer(response);
    state.records.push(...body.resourceLogs[0].scopeLogs[0].logRecords);
    response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const sink = {
    type: 'otlp',
    url: `http://127.0.0.1:${server.address().port}`,
    headers: { authorization: 'Bearer x' },
  };
  return Object.assign(state, {
    sink,
    receipts: () => state.records.map((record) => JSON.parse(record.body.stringValue)),
  });
}

const fileSink = () => ({ type: 'file', path: join(tempFolder(), 'logs/receipts.jsonl') });
const caughtUp = (ledger) =>
  expect.poll(() => ledger.status().sinks.every(({ lag, error }) => lag === 0 && !error)).toBe(true);

test('each sink gets every receipt in order, and resumes from its cursor after a restart', async () => {
  const [otlp, file] = [await collector(), fileSink()];
  const first = open(undefined, { sinks: [otlp.sink, file] });
  first.fill(450);
  await caughtUp(first.ledger);
  await first.close();
  const second = open(first.home, { sinks: [otlp.sink, file] });
  second.fill(3);
  await caughtUp(second.ledger);
  const all = await exported(first.home);
  expect(readFileSync(file.path, 'utf8')).toBe(all);
  expect(otlp.receipts()).toEqual(parseLines(all));
  expect(otlp.requests[0]).toMatchObject({
    url: '/v1/logs',
    headers: { authorization: 'Bearer x', 'content-type': 'application/json' },
  });
  expect(otlp.records[0].attributes).toContainEqual({ key: 'belay.seq', value: { intValue: '1' } });
});

test.for([
  ['is down', (response) => response.destroy(), /closed/],
  ['fails', (response) => response.writeHead(503).end(), /503/],
  ['redirects', (response) => response.writeHead(307, { location: '/elsewhere' }).end(), /307/],
  ['is a web site', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'), /web page/],
])('a collector that %s shows its lag and the cause, then catches up', async ([, answer, cause]) => {
  const otlp = Object.assign(await collector(), { answer });
  const { ledger, fill } = open(undefined, { sinks: [otlp.sink] });
  const receipts = fill(3);
  await expect.poll(() => ledger.status().sinks).toMatchObject([{ lag: 3, error: expect.stringMatching(cause) }]);
  otlp.answer = null;
  await caughtUp(ledger);
  expect(otlp.receipts()).toEqual(receipts);
});

test.for([
  ['takes part of a batch', (response) => response.end('{"partialSuccess":{"rejectedLogRecords":"1"}}'), 1],
  ['answers 400', (response) => response.writeHead(400).end(), 3],
])('what a collector that %s has refused is counted across restarts, and not sent again', async ([, answer, count]) => {
  const otlp = Object.assign(await collector(), { answer });
  const { ledger, fill, home, close } = open(undefined, { sinks: [otlp.sink] });
  fill(3);
  await caughtUp(ledger);
  otlp.answer = null;
  const later = fill(1);
  await caughtUp(ledger);
  expect([otlp.requests.length, otlp.receipts()]).toEqual([2, later]);
  expect(ledger.status().sinks).toMatchObject([{ refused: { count } }]);
  await close();
  const second = open(home, { sinks: [otlp.sink] });
  expect(second.ledger.status().sinks).toMatchObject([{ refused: { count } }]);
  second.ledger.retrySinks();
  await second.close();
  expect(open(home, { sinks: [otlp.sink] }).ledger.status().sinks).toMatchObject([{ refused: null }]);
});

test('a collector is left alone for as long as its Retry-After asks', async () => {
  const otlp = await collector();
  otlp.answer = (response) => {
    otlp.answer = null;
    response.writeHead(429, { 'retry-after': '3' }).end();
  };
  const { ledger, fill } = open(undefined, { sinks: [otlp.sink] });
  fill(1);
  await caughtUp(ledger);
  expect(otlp.requests[1].at - otlp.requests[0].at).toBeGreaterThanOrEqual(3000);
});

test('a collector that refuses the login pauses its sink, which loses nothing', async () => {
  const otlp = Object.assign(await collector(), { answer: (response) => response.writeHead(401).end() });
  const { ledger, fill, settings } = open(undefined, { sinks: [otlp.sink] });
  const paused = () => expect.poll(() => ledger.status().sinks).toMatchObject([{ lag: 3, paused: true }]);
  const receipts = fill(3);
  await paused();
  ledger.retrySinks();
  await paused();
  otlp.answer = null;
  settings.evidence.sinks[0].headers = { authorization: 'Bearer y' };
  await caughtUp(ledger);
  expect([otlp.requests.length, otlp.receipts()]).toEqual([3, receipts]);
});

test('a collector that never answers holds up no receipt and no other sink', async () => {
  const otlp = Object.assign(await collector(), { answer() {} });
  const { ledger, fill } = open(undefined, { sinks: [otlp.sink, fileSink(), { type: 'file', path: tempFolder() }] });
  fill(1);
  await expect.poll(() => otlp.requests).toHaveLength(1);
  fill(2);
  await expect
    .poll(() => ledger.status().sinks)
    .toMatchObject([{ lag: 3 }, { lag: 0 }, { lag: 3, error: expect.any(String) }]);
});

test('half a line in the file does not swallow the next receipt', async () => {
  const file = fileSink();
  const { ledger, fill } = open(undefined, { sinks: [file] });
  fill(1);
  await caughtUp(ledger);
  appendFileSync(file.path, '{"decis');
  const [receipt] = fill(1);
  await caughtUp(ledger);
  expect(JSON.parse(readFileSync(file.path, 'utf8').split('\n')[2])).toEqual(receipt);
});

test('a marker in the details appears in no export and no sink', async () => {
  const [otlp, file, marker] = [await collector(), fileSink(), 'MARKER7731'];
  const { home, db, ledger } = open(undefined, { sinks: [otlp.sink, file] });
  db.prepare("INSERT INTO agents (id, name, repo, record) VALUES ('a1', ?, ?, '{}')").run(marker, join(home, marker));
  const { hash } = ledger.append(allowed, {
    summary: marker,
    note: marker,
    action: { kind: marker, args: { [marker]: marker } },
  });
  await caughtUp(ledger);
  for (const sent of [await exported(home), readFileSync(file.path, 'utf8'), JSON.stringify(otlp.requests)]) {
    expect(sent).toContain(hash);
    expect(sent).not.toContain(marker);
  }
});
