import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import { controller, provider, resource, z } from '@telltale/core';
import { conditionMatchers, crdOf, eventually, startProvider, type ControlPlane } from '@telltale/testing';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';

expect.extend(conditionMatchers);

export const Widget = resource('example.com/v1', 'Widget', {
  spec: z.object({ size: z.number().optional() }).prefault({}),
  status: z.object({ seen: z.string().optional() }),
  owns: ['seen'],
  conditions: { Note: { open: true, unreported: 'absent' } },
});

export function withControlPlane(): ControlPlane {
  const plane = {} as ControlPlane;
  // The CRD checks no field of the spec, so that an object can be malformed.
  const crd = crdOf({ ...Widget, fields: { status: Widget.fields.status } });
  beforeAll(async () => void Object.assign(plane, await borrowControlPlane({ crds: [crd] })));
  afterAll(() => plane.stop());
  return plane;
}

/** A namespace, and a way to run `sync` as the controller of its widgets until the test ends. */
export async function scene(plane: ControlPlane) {
  const namespace = await plane.createNamespace();
  const { client } = plane;
  const ref = (name, kind = 'Widget', apiVersion = kind === 'Widget' ? 'example.com/v1' : 'v1') => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
  });
  const get = (name = 'a', kind?): Promise<any> => client.get(ref(name, kind));
  return {
    namespace,
    client,
    ref,
    get,
    create: (name = 'a', { kind = 'Widget', metadata = {}, ...rest }: any = {}): Promise<any> =>
      client.create({ ...ref(name, kind), metadata: { name, namespace, ...metadata }, ...rest }),
    sees: (seen, name = 'a', seconds?) =>
      eventually(async () => expect((await get(name)).status?.seen).toBe(seen), seconds),
    events: (): Promise<any[]> => client.list(ref('', 'Event')),
    writes: () => plane.writes().filter((write) => write.namespace === namespace),
    async start(
      sync: (pass: any, services: any) => unknown,
      declarations: any = {},
      { definition = {}, ...options }: any = {},
    ) {
      const widgets = controller(Widget, {
        ...declarations,
        sync: async (pass, services) => void (await sync(pass, services)),
      });
      const running = await startProvider(plane, provider({ name: 'test', controllers: { widgets }, ...definition }), {
        namespaces: [namespace],
        ...options,
      });
      onTestFinished(() => running.kill());
      return running;
    },
  };
}

export const showSize = ({ object, setStatus }) => setStatus({ seen: String(object.spec.size) });

/** A kubeconfig of the controller with other settings for its user or cluster. */
export function kubeconfigWith(plane: ControlPlane, { user = undefined as any, cluster = undefined as any }) {
  const config = JSON.parse(readFileSync(plane.controllerKubeconfig, 'utf8'));
  if (user) config.users[0].user = user;
  if (cluster) config.clusters[0].cluster = cluster;
  const path = join(plane.directory, `kubeconfig-${crypto.randomUUID()}`);
  writeFileSync(path, JSON.stringify(config));
  return path;
}

export const controllerToken = (plane): string =>
  JSON.parse(readFileSync(plane.controllerKubeconfig, 'utf8')).users[0].user.token;

/** Relays plain HTTP to the real API server. It can answer a request itself, and hold back what watches report. */
export async function startRelay(plane: ControlPlane) {
  const ca = Buffer.from(
    JSON.parse(readFileSync(plane.kubeconfig, 'utf8')).clusters[0].cluster['certificate-authority-data'],
    'base64',
  );
  let held: (() => void)[] | undefined;
  const server = createServer((incoming, response) => {
    if (relay.intercept(incoming, response)) return;
    const { method, url: path, headers } = incoming;
    const outgoing = request(
      { host: '127.0.0.1', port: plane.port, ca, method, path, headers: { ...headers, host: '127.0.0.1' } },
      (answer) => {
        const pass = (send) => (held && path!.includes('watch=true') ? held.push(send) : send());
        response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
        answer
          .on('data', (chunk) => pass(() => response.write(chunk)))
          .on('end', () => pass(() => response.end()))
          .on('error', () => {});
      },
    );
    incoming.pipe(outgoing).on('error', () => response.destroy());
    response.on('close', () => outgoing.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const relay = {
    kubeconfig: kubeconfigWith(plane, { cluster: { server: `http://127.0.0.1:${(server.address() as any).port}` } }),
    intercept: (_incoming: IncomingMessage, _response: ServerResponse): unknown => false,
    holdWatches: () => void (held = []),
    releaseWatches() {
      const sends = held!;
      held = undefined;
      for (const send of sends) send();
    },
  };
  return relay;
}
