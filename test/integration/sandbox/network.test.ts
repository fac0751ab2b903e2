import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeFiles } from '../../fixtures/repository.ts';
import { eventually, loopbackServer, sandboxed } from '../../fixtures/sandbox.ts';

const direct = (url) => `curl -s --noproxy '*' ${url}`;
const byProxy = (url) => `curl -s --noproxy '' ${url}`;
const byTunnel = (url) => `curl -s --noproxy '' --proxytunnel ${url}`;

test('a command reaches a host only while it is listed', async () => {
  const { run } = await sandboxed();
  const { url, requests } = await loopbackServer();
  const everyWay = (path) => [direct, byProxy, byTunnel].map((way) => way(url + path)).join('; ');

  const before = await run(everyWay('/before'), { askHost: async () => false });
  await run(everyWay('/unasked'));
  const listed = await run(`curl -s ${url}/listed; ${byTunnel(`${url}/tunnel`)}`, { hosts: ['127.0.0.1'] });
  await run(everyWay('/after'), { hosts: ['example.test'] });

  expect(requests).toEqual(['/listed', '/tunnel']);
  expect(before).toMatchObject({ hostsReached: [], hostsRefused: ['127.0.0.1'] });
  expect(listed).toMatchObject({ output: 'servedserved', hostsReached: ['127.0.0.1'], hostsRefused: [] });
});

test('a command cannot use the hosts of its neighbour, even with the neighbour’s proxy login', async () => {
  const { run, place } = await sandboxed();
  const { url, requests } = await loopbackServer();
  const wait = 'until [ -e done ]; do sleep 0.02; done';
  const allowed = run(`echo "$HTTP_PROXY" > proxy; ${wait}; curl -s ${url}/allowed`, { hosts: ['127.0.0.1'] });
  await eventually(() => existsSync(join(place.dir, 'proxy'))).toBe(true);

  await run(`${byProxy(`${url}/own`)}; ${byProxy(`${url}/borrowed`)} --proxy "$(cat proxy)"`);
  writeFiles(place.dir, { done: '' });

  expect(await allowed).toMatchObject({ hostsReached: ['127.0.0.1'], hostsRefused: [] });
  expect(requests).toEqual(['/allowed']);
});

test('the next task inherits no host, port or folder from the last', async () => {
  const { url, port, requests } = await loopbackServer();
  const last = await sandboxed();
  await last.run(`curl -s ${url}/last`, { hosts: ['127.0.0.1'], ports: [port], askHost: async () => true });
  await last.sandbox.close();

  await (await sandboxed()).run(`${direct(url)}; ${byProxy(url)}; touch ${last.place.dir}/next`);

  expect([requests, existsSync(join(last.place.dir, 'next'))]).toEqual([['/last'], false]);
});

test('the person is asked once about a host, and the answer holds for that command', async () => {
  const { run } = await sandboxed();
  const { url, requests } = await loopbackServer();
  const yes = vi.fn(async () => true);

  await run(`${byProxy(`${url}/one`)}; ${byProxy(`${url}/two`)}`, { askHost: yes });
  await run(byProxy(`${url}/denied`), { askHost: async () => false });
  await run(byProxy(`${url}/failed`), { askHost: () => Promise.reject(new Error('closed')) });

  expect(yes.mock.calls).toEqual([['127.0.0.1']]);
  expect(requests).toEqual(['/one', '/two']);
});

test('an approved port is open and the next one is not', async () => {
  const { run } = await sandboxed();
  const [approved, other] = [await loopbackServer(), await loopbackServer()];
  const tries = [direct(`${approved.url}/ip`), direct(`http://localhost:${approved.port}/name`)];

  await run([...tries, direct(other.url), byTunnel(other.url)].join('; '), { ports: [approved.port] });

  expect(approved.requests).toEqual(['/ip', '/name']);
  expect(other.requests).toEqual([]);
  await expect(run('true', { ports: [80] })).rejects.toMatchObject({ code: 'bad-port' });
});

test('a socket of the machine is out of reach, and a server of the command’s own is not', async () => {
  const { run, folder } = await sandboxed();
  const path = join(folder, 'daemon.sock');
  const { requests } = await loopbackServer({ path });
  const knock = (name) => `curl -s --noproxy '*' --unix-socket ${path} http://localhost/${name}`;
  const own = `const server = http.createServer((_, reply) => reply.end("own")).listen(0, async () => {
    console.log(await (await fetch("http://localhost:" + server.address().port)).text()); process.exit() })`;

  const { output } = await run(`${knock('inside')}; node -e '${own}'`);
  await run(knock('outside'), { outside: true });

  expect(output).toBe('own\n');
  expect(requests).toEqual(['/outside']);
});
