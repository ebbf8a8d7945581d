// The transport against a plain TLS server, which can say what a client showed it.
import { execFileSync } from 'node:child_process';
import dns from 'node:dns';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { connect, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Transport, loadClusterAccess, systemClock } from '../src/index.js';

const folder = mkdtempSync(join(tmpdir(), 'telltale-tls-'));
const pem = (file) => readFileSync(join(folder, file));
const base64 = (file) => pem(file).toString('base64');
const urlOf = (scheme, listener) => `${scheme}://127.0.0.1:${(listener.address() as AddressInfo).port}`;

let server, proxy;
let tunnels = 0;

beforeAll(async () => {
  for (const [name, alternative] of [
    ['server', 'IP:127.0.0.1,DNS:api.example'],
    ['client', 'DNS:client.example'],
  ]) {
    const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`;
    execFileSync('openssl', [...request.split(' '), '-addext', `subjectAltName=${alternative}`], {
      cwd: folder,
      stdio: 'pipe',
    });
  }
  const tls = { cert: pem('server.crt'), key: pem('server.key'), requestCert: true, rejectUnauthorized: false };
  server = createServer({ ...tls, keepAliveTimeout: 60_000 }, ({ socket, headers }, response) => {
    const { servername } = socket as any;
    const client = (socket as TLSSocket).getPeerCertificate().subject?.CN;
    response.end(JSON.stringify({ client, servername, headers, resumed: (socket as TLSSocket).isSessionReused() }));
  });
  proxy = createProxy().on('connect', (_request, socket) => {
    tunnels++;
    const target = connect(server.address().port, '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => target.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(target).pipe(socket);
  });
  for (const listener of [server, proxy]) await once(listener.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => {
  for (const listener of [server, proxy]) listener.close();
  rmSync(folder, { recursive: true });
});

function open(cluster: object, user: object = { token: 't' }, clock = systemClock) {
  const kubeconfig = join(folder, 'kubeconfig');
  const contents = {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: { server: urlOf('https', server), ...cluster } }],
    users: [{ name: 'u', user }],
  };
  writeFileSync(kubeconfig, JSON.stringify(contents));
  const transport = new Transport(loadClusterAccess({ kubeconfig }), clock);
  onTestFinished(() => transport.close());
  const send = async (request = {}): Promise<any> =>
    (await transport.send({ method: 'GET', path: '/', signal: new AbortController().signal, ...request })).body;
  return { transport, send };
}
const trusting = { 'certificate-authority': 'server.crt' };

// With a proxy the credentials come from client-node and the connection from node:http. Both routes must agree.
describe.each(['directly', 'through a proxy'])('%s', (route) => {
  async function ask(cluster: object, user?: object, request?: object): Promise<any> {
    const via = route === 'directly' ? {} : { 'proxy-url': urlOf('http', proxy) };
    const before = tunnels;
    const body = await open({ ...via, ...cluster }, user).send(request);
    expect(tunnels - before).toBe(route === 'directly' ? 0 : 1);
    return body;
  }

  it('sends a body, unless the last check fails', async () => {
    const write = { method: 'POST', body: { a: 'é' } };
    expect((await ask(trusting, undefined, write)).headers).toMatchObject({
      'content-type': 'application/json',
      'content-length': '10',
    });
    const onRequest = vi.fn();
    server.once('request', onRequest);
    const beforeSend = () => {
      throw new Error('no Lease');
    };
    await expect(ask(trusting, undefined, { ...write, beforeSend })).rejects.toThrow('no Lease');
    await ask(trusting);
    expect(onRequest.mock.calls.map(([{ method }]) => method)).toEqual(['GET']);
  });

  it('shows a client certificate from files or from the kubeconfig', async () => {
    const inFiles = { 'client-certificate': 'client.crt', 'client-key': 'client.key' };
    const inline = { 'client-certificate-data': base64('client.crt'), 'client-key-data': base64('client.key') };
    expect((await ask(trusting, inFiles)).client).toBe('client');
    expect((await ask({ 'certificate-authority-data': base64('server.crt') }, inline)).client).toBe('client');
  });

  it('refuses a server that another authority signed, unless told not to check', async () => {
    await expect(ask({ 'certificate-authority': 'client.crt' })).rejects.toThrow(/self.signed/);
    await expect(ask({})).rejects.toThrow(/self.signed/);
    expect((await ask({ 'insecure-skip-tls-verify': true })).headers.authorization).toBe('Bearer t');
  });

  it('checks the name in tls-server-name', async () => {
    expect((await ask({ ...trusting, 'tls-server-name': 'api.example' })).servername).toBe('api.example');
    await expect(ask({ ...trusting, 'tls-server-name': 'other.example' })).rejects.toThrow(/altnames/);
  });

  it('sends a password, and whom to impersonate', async () => {
    const { headers } = await ask(trusting, { username: 'a', password: 'b', as: 'ops', 'as-groups': ['x', 'y'] });
    expect(headers).toMatchObject({
      authorization: 'Basic YTpi',
      'impersonate-user': 'ops',
      'impersonate-group': 'x, y',
    });
  });
});

describe('a direct connection', () => {
  it('resumes the session of an earlier one', async () => {
    const { transport, send } = open(trusting);
    expect((await send()).resumed).toBe(false);
    transport.dropIdle('requests');
    expect((await send()).resumed).toBe(true);
  });

  it('is replaced when the client certificate has changed', async () => {
    const show = (name) => ['crt', 'key'].map((end) => copyFileSync(join(folder, `${name}.${end}`), join(folder, end)));
    show('client');
    let now = 0;
    const user = { 'client-certificate': 'crt', 'client-key': 'key' };
    const { send } = open(trusting, user, { ...systemClock, monotonic: () => now });
    expect((await send()).client).toBe('client');
    show('server');
    now = 20_000;
    expect((await send()).client).toBe('client');
    now = 40_000;
    expect(await send()).toMatchObject({ client: 'server', resumed: false });
  });

  it('tries each address of a name, and checks the certificate against the name', async () => {
    const addresses = ['127.0.0.2', '127.0.0.1'].map((address) => ({ address, family: 4 }));
    const lookup = vi.spyOn(dns, 'lookup').mockImplementation(((_name, _options, done) => {
      setImmediate(done, null, addresses);
    }) as any);
    onTestFinished(() => lookup.mockRestore());
    const named = (name) => open({ ...trusting, server: `https://${name}:${server.address().port}` });
    expect((await named('api.example').send()).servername).toBe('api.example');
    await expect(named('other.example').send()).rejects.toThrow(/altnames/);
  });
});
