// The real SDK against the stand-in, with no cluster.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SECOND } from '@telltale/core';
import { FakeClock } from '@telltale/testing';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { steady } from '../src/azure/answers.js';
import { AzureScaleSets } from '../src/azure/azure-scale-sets.js';
import { AzureStandIn, makeCertificate } from '../src/demo/azure-stand-in.js';
import { answerFor, armError } from '../src/demo/resource-manager.js';

const { signal } = new AbortController();
let azure: AzureStandIn;

beforeAll(async () => {
  azure = await AzureStandIn.start();
});
afterAll(() => azure?.stop());
afterEach(() => vi.unstubAllEnvs());

function setUp(size = 1, fields = {}, network: any = { agent: azure.agent }) {
  const clock = new FakeClock();
  const identities = { names: ['b'], changed: () => {} };
  const watched: any = {
    list: () => identities.names.map((name) => ({ metadata: { namespace: 'a', name } })),
    onChange: (_kind, listener) => void (identities.changed = listener),
  };
  const cloud = new AzureScaleSets(azure.settings as any, clock, network, watched);
  const set = azure.addScaleSet(size, fields);
  const credential = {
    identity: 'a/b',
    tenantId: 'tenant',
    clientId: 'client',
    type: 'secret',
    secret: azure.clientSecret,
  };
  const { subscription, resourceGroup, name } = set;
  const target: any = { subscription, resourceGroup, name, cloud: 'AzurePublicCloud', credential };
  const read = (changes = {}) => cloud.read({ ...target, ...changes }, signal);
  const readAs = (changes) => read({ credential: { ...credential, ...changes } });
  return { clock, cloud, identities, set, target, read, readAs };
}

test.each(['Uniform', 'Flexible'])('reads every page of a %s scale set', async (mode) => {
  const { set, read } = setUp(5, { mode, pageSize: 2, name: 'Linux', state: 'succeeded' });
  Object.assign(set.instances[1]!, { image: 'older', state: 'failed' });
  const scaleSet = (await read())!;
  expect(scaleSet).toMatchObject({ state: 'Succeeded', capacity: 5, etag: set.etag });
  expect(scaleSet.providerId).toMatch(/^azure:\/\/\/subscriptions\/.*\/resourceGroups\/shop-rg\/.*Sets\/Linux$/);
  expect(scaleSet.instances.map(({ providerId }) => providerId)).toEqual(set.instances.map((i) => set.providerIdOf(i)));
  expect(scaleSet.instances.slice(0, 2)).toMatchObject([
    { id: set.instances[0]!.id, state: 'Succeeded', hasLatestImage: true },
    { id: set.instances[1]!.id, state: 'Failed', hasLatestImage: false },
  ]);
  expect(set.requests).toHaveLength(4);
});

test('reads the instance view only while Failed, and can do without it', async () => {
  const { set, read } = setUp(1, { state: 'Failed', error: { code: 'NoRoom', message: 'Full.' } });
  expect((await read())!.failure).toBe('ProvisioningState/failed/NoRoom: Full.');
  set.intercept = ({ url }) => (url.pathname.endsWith('instanceView') ? armError(403, 'No') : undefined);
  expect(await read()).toMatchObject({ state: 'Failed', failure: undefined });
});

test('only a 404 for the scale set itself means that it is missing', async () => {
  const { set, read } = setUp();
  set.intercept = ({ url }) => (url.pathname.endsWith('virtualMachines') ? armError(404, 'NotFound') : undefined);
  await expect(read()).rejects.toMatchObject({ reason: 'AzureUnavailable' });
  set.exists = false;
  expect(await read()).toBeUndefined();
});

test.each([
  [400, 'AzureUnavailable', 'Code: Text.'],
  [401, 'AuthenticationFailed', undefined],
  [403, 'AuthorizationFailed', 'Code: Text.'],
  [409, 'AzureUnavailable', 'Code: Text.'],
  [412, 'AzureUnavailable', undefined],
  [429, 'AzureThrottled', undefined],
  [503, 'AzureUnavailable', undefined],
  [0, 'AzureUnavailable', undefined],
])('a write that meets %i is sent once, and fails with %s and the refusal %s', async (status, reason, refusal) => {
  const { cloud, set, target } = setUp();
  set.intercept = () => armError(status, 'Code', 'Text.');
  const error = await cloud.grow(target, { capacity: 2, etag: set.etag }, signal).catch((thrown) => thrown);
  expect(error).toMatchObject({ reason, refusal });
  expect(set.requests).toHaveLength(1);
  for (const token of azure.tokens) expect(JSON.stringify(error) + error.message).not.toContain(token);
});

test('grows with one conditional PATCH, and follows its operation', async () => {
  const { cloud, set, target } = setUp();
  const { etag } = set;
  const url = (await cloud.grow(target, { capacity: 3, etag, bootstrapData: 'am9pbg==' }, signal))!;
  expect(set.requests).toMatchObject([{ method: 'PATCH', ifMatch: etag }]);
  expect(set.requests[0]!.body).toEqual({
    sku: { capacity: 3 },
    properties: { virtualMachineProfile: { osProfile: { customData: 'am9pbg==' } } },
  });
  const poll = () => cloud.readOperation(target, url, signal);
  expect(await poll()).toEqual({ status: 'running' });
  set.finish({ code: 'NoRoom', message: 'Full.' });
  expect(await poll()).toEqual({ status: 'failed', error: 'NoRoom: Full.' });
  for (const operation of set.operations.values()) Object.assign(operation, { status: 'Canceled', error: undefined });
  expect(await poll()).toMatchObject({ status: 'failed', error: expect.stringMatching(/^Canceled/) });
  set.operations.clear();
  expect(await poll()).toEqual({ status: 'unknown' });
});

test('sends its token to no other server, for an operation or for a next page', async () => {
  const other = await AzureStandIn.start();
  onTestFinished(other.stop);
  const { cloud, set, target, read } = setUp();
  const connect = vi.spyOn(azure.agent as any, 'addRequest');
  onTestFinished(() => connect.mockRestore());
  expect(await cloud.readOperation(target, `${other.url}/operations/1`, signal)).toEqual({ status: 'unknown' });
  set.intercept = ({ url }) =>
    url.pathname.endsWith('virtualMachines') ? { status: 200, body: { value: [], nextLink: other.url } } : undefined;
  await expect(read()).rejects.toMatchObject({ reason: 'AzureUnavailable' });
  expect(new Set(connect.mock.calls.map(([, { port }]: any) => String(port)))).toEqual(
    new Set([new URL(azure.url).port]),
  );
});

test('does not trust the stand-in unless told to', async () => {
  const { set, read } = setUp(1, {}, { agent: new Agent() });
  await expect(read()).rejects.toMatchObject({
    reason: 'AzureUnavailable',
    message: expect.stringMatching(/SELF_SIGNED/),
  });
  expect(set.requests).toEqual([]);
});

test.each([
  [{ 'retry-after': '120' }, 120],
  [{}, 30],
])('after a 429 with %o it leaves the subscription alone for %i s', async (headers, seconds) => {
  const { clock, set, read } = setUp();
  set.intercept = () => ({ ...armError(429, 'OperationNotAllowed'), headers });
  const first = await read().catch((error) => error);
  set.intercept = undefined;
  clock.advance(seconds * SECOND - 1);
  await expect(read()).rejects.toMatchObject({ reason: 'AzureThrottled', message: first.message });
  await expect(read({ subscription: set.subscription.toUpperCase() })).rejects.toMatchObject({
    reason: 'AzureThrottled',
  });
  expect(set.requests).toHaveLength(1);
  expect(await read({ subscription: azure.addScaleSet(1).subscription })).toBeDefined();
  clock.advance(1);
  expect(await read()).toBeDefined();
});

test('gives up on a later page after 30 s', async () => {
  const { clock, set, read } = setUp(2, { pageSize: 1 });
  set.intercept = (request) => {
    if (request.url.searchParams.has('$skiptoken')) clock.advance(30 * SECOND);
    return answerFor(set, request);
  };
  await expect(read()).rejects.toMatchObject({ reason: 'AzureUnavailable', message: expect.stringMatching(/30 s/) });
  expect(clock.pendingTimers).toBe(0);
});

test('forgets the token of an identity that is deleted, and of no other', async () => {
  const { cloud, identities, read } = setUp();
  await cloud.start();
  await read();
  const signInsAfter = async (names) => {
    const before = azure.signIns.length;
    identities.names = names;
    identities.changed();
    await read();
    return azure.signIns.length - before;
  };
  expect([await signInsAfter(['b', 'other']), await signInsAfter(['other'])]).toEqual([0, 1]);
});

test('keeps its token until the credential changes or Azure answers 401', async () => {
  const { read, readAs } = setUp();
  const before = azure.signIns.length;
  await read();
  await read();
  expect(azure.signIns).toHaveLength(before + 1);
  azure.tokens.clear();
  await expect(read()).rejects.toMatchObject({ reason: 'AuthenticationFailed' });
  await read();
  await readAs({ clientId: 'another' });
  expect(azure.signIns).toHaveLength(before + 3);
});

test.each([
  ['AzurePublicCloud', 'https://management.azure.com/.default'],
  ['AzureUSGovernmentCloud', 'https://management.usgovcloudapi.net/.default'],
  ['AzureChinaCloud', 'https://management.chinacloudapi.cn/.default'],
])('asks for the scope of %s at the configured authority', async (cloud, scope) => {
  await setUp().read({ cloud });
  expect(azure.signIns.at(-1)!.get('scope')).toContain(scope);
});

test("a wrong secret gives Entra's code and advice, the same each time", async () => {
  const { readAs } = setUp();
  const attempt = () => readAs({ secret: 'wrong' }).catch((error) => error);
  const [first, second] = [await attempt(), await attempt()];
  expect(first).toMatchObject({
    reason: 'AuthenticationFailed',
    message: expect.stringMatching(/Check its .*AADSTS7000215/),
  });
  expect(second.message).toBe(first.message);
});

test('signs in with a certificate, and says what a broken one should be', async () => {
  const { readAs } = setUp();
  const { key, cert } = await makeCertificate();
  expect(await readAs({ type: 'certificate', secret: `${key}\n${cert}` })).toBeDefined();
  expect(azure.signIns.at(-1)!.has('client_assertion')).toBe(true);
  await expect(readAs({ type: 'certificate', secret: cert })).rejects.toThrow(/private key and its certificate as PEM/);
});

test('signs in with a federated token, and names the file while it is missing', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'telltale-token-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const file = join(directory, 'token');
  vi.stubEnv('AZURE_FEDERATED_TOKEN_FILE', file);
  const { readAs } = setUp();
  await expect(readAs({ type: 'workload' })).rejects.toThrow(file);
  writeFileSync(file, 'a.federated.token\n');
  await readAs({ type: 'workload' });
  expect(azure.signIns.at(-1)!.get('client_assertion')).toBe('a.federated.token');
});

test.each([
  ['No.\r\nTrace ID: 0f8fad5b-d9cb-469f-a165-70867728950e\r\nTimestamp: 2026-01-02 03:04:05Z', 'No.'],
  ["No. The tracking id is '0f8fad5b-d9cb-469f-a165-70867728950e'. Sorry.", 'No. Sorry.'],
  [
    "The client '0f8fad5b-d9cb-469f-a165-70867728950e' may not.",
    "The client '0f8fad5b-d9cb-469f-a165-70867728950e' may not.",
  ],
])('leaves what varies out of %j', (message, expected) => {
  expect(steady(message)).toBe(expected);
});
