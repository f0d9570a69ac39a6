import { execFileSync } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort, makeUser, plant, serve } from './rig.ts';

const viaProxy = (url) => `curl -sS --noproxy '' -x "$http_proxy" ${url}`;
const page = (port) => fetch(`http://127.0.0.1:${port}/`).then((reply) => reply.text(), String);
const devServer = (host) => `node -e "http.createServer((q, r) => r.end('dev')).listen(process.env.PORT, '${host}')"`;

test('a server on this machine is out of reach, directly and through the proxy, whatever the policy says', async () => {
  const { url, port, seen } = await serve();
  const agent = await makeUser().enclose();
  expect((await agent.run(`curl -s ${url}`)).code).toBe(7);
  expect(await agent.out(viaProxy(url))).toContain('The user can open it in Settings');
  await agent.run(`${viaProxy(`-p http://app.localhost:${port}`)}`);
  expect(seen).toEqual([]);
  expect(agent.asked).toEqual([`127.0.0.1:${port} private-address`, `app.localhost:${port} private-address`]);
});

test('one setting opens a port of this machine, with a verdict, and no other port', async () => {
  const [database, other] = [await serve('rows'), await serve()];
  const user = makeUser();
  const agent = await user.enclose();
  user.settings.network.hostPorts = [{ name: 'database', port: database.port }];
  expect(await agent.out(`curl -s localhost:${database.port} localhost:${other.port}`)).toBe('rows');
  expect(agent.asked).toEqual([`localhost:${database.port}`]);
  const denied = await user.enclose({ allow: () => false });
  expect(await denied.out(`curl -s localhost:${database.port}`)).toBe('');
});

async function serveRegistry(user) {
  plant(join(user.root, 'package/package.json'), '{"name": "left-pad", "version": "1.0.0"}');
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd: user.root });
  return serve((req, res) => {
    const version = { name: 'left-pad', version: '1.0.0', dist: { tarball: `http://${req.headers.host}/p.tgz` } };
    res.end(req.url.endsWith('.tgz') ? tarball : JSON.stringify({ name: 'left-pad', versions: { '1.0.0': version } }));
  });
}
const install = 'echo {} >package.json; npm install --no-audit --no-fund --no-update-notifier left-pad@1.0.0';

test("npm installs from the user's mirror, and never holds the user's token", async () => {
  const user = makeUser();
  const registry = await serveRegistry(user);
  plant(join(user.home, '.npmrc'), `registry=${registry.url}/\n//127.0.0.1:${registry.port}/:_authToken=secret\n`);
  const agent = await user.enclose();
  expect(await agent.run(install)).toMatchObject({ code: 0 });
  expect(readFileSync(join(agent.ws.worktree, 'node_modules/left-pad/package.json'), 'utf8')).toContain('1.0.0');
  expect(registry.seen.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  expect(await agent.out(`env; cat ~/.npmrc '${user.home}/.npmrc'`)).not.toContain('secret');
});

test("one setting opens a private registry's credential", async () => {
  const user = makeUser();
  const registry = await serveRegistry(user);
  user.env.COMPANY_TOKEN = 'opened';
  user.settings.network.registries = [{ url: `${registry.url}/`, tokenEnv: 'COMPANY_TOKEN' }];
  expect(await (await user.enclose()).run(`${install} --registry ${registry.url}`)).toMatchObject({ code: 0 });
  expect(registry.seen.map(({ headers }) => headers.authorization)).toEqual(['Bearer opened', 'Bearer opened']);
});

test('the model provider cannot be reached around the gateway, even where the settings open it', async () => {
  const { url, port, seen } = await serve();
  const user = makeUser();
  user.settings.network.hostPorts = [{ name: 'models', port }];
  const agent = await user.enclose();
  const upstream = { provider: 'anthropic', baseUrl: url, apiKey: null };
  expect(await agent.out(viaProxy(url), { upstream })).toContain('model gateway');
  await agent.run(`curl -s localhost:${port}`);
  expect(seen).toEqual([]);
});

test('a provider that was reachable during setup is not once the agent has started', async () => {
  const { url, port } = await serve();
  const user = makeUser();
  user.settings.network.hostPorts = [{ name: 'models', port }];
  const agent = await user.enclose();
  expect(await agent.out(viaProxy(url))).toBe('hello');
  expect(await agent.out(viaProxy(url), { upstream: { provider: 'openai', baseUrl: url } })).toContain('model gateway');
});

test.each(['127.0.0.1', '0.0.0.0', '::1'])(
  'a server on %s and PORT is open to the browser and a shell',
  async (host) => {
    const port = await freePort();
    const agent = await makeUser().enclose({ port });
    await agent.start(devServer(host));
    await expect.poll(() => page(port)).toBe('dev');
    expect(await agent.out('curl -s localhost:$PORT')).toBe('dev');
    await agent.enclosure.close();
    expect((await serve('free again', { host: '127.0.0.1', port })).port).toBe(port);
  },
);

test('a port that is taken does not stop the agent, and its owner keeps it', async () => {
  const { port } = await serve('owner');
  const agent = await makeUser().enclose({ port });
  await agent.start(devServer('127.0.0.1'));
  await expect.poll(() => agent.out('curl -s localhost:$PORT')).toBe('dev');
  expect(await page(port)).toBe('owner');
});

test('programs that start at once all find the bridges listening', async () => {
  const agent = await makeUser().enclose({ port: await freePort() });
  const ask = () => agent.out(`exec 3<>/dev/tcp/127.0.0.1/${agent.enclosure.servicePort} && echo up`);
  expect(await Promise.all([ask(), ask(), ask(), ask()])).toEqual(['up', 'up', 'up', 'up']);
});

test('a large download arrives whole through the bridges and the proxy', async () => {
  const body = randomBytes(30_000_000);
  const { url, port } = await serve(body);
  const user = makeUser();
  user.settings.network.hostPorts = [{ name: 'files', port }];
  const sums = await (await user.enclose()).out(`curl -s ${url} | sha1sum; ${viaProxy(url)} | sha1sum`);
  expect(sums.match(/\w+/g)).toEqual([hash('sha1', body), hash('sha1', body)]);
});
