// An installation with webhooks, from its manifests: two replicas of the binary, with the rights that those grant.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { HOUR } from '@telltale/core';
import { issueCertificate, secretDataOf } from '@telltale/core/internal';
import { eventually, freePort } from '@telltale/testing';
import { expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { startBinary, telltale } from '../binary.js';
import { writePackage } from '../outside/packages.js';
import { fileWith, scratch } from './installation.js';

const folder = join(scratch.folder, 'fans');
writePackage(
  folder,
  'fans',
  `import { admission, controller, conversion, provider, resource, z } from '@telltale/core';
const spec = z.object({ speed: z.int().refine((speed) => speed !== 13, 'is unlucky'), colour: z.string().optional() });
const v2 = conversion({ stored: spec, served: z.object({ rpm: z.int(), colour: spec.shape.colour }) }, {
  fromStored: ({ speed, colour }) => ({ rpm: speed, colour }),
  toStored: ({ rpm, colour }) => ({ speed: rpm, colour }),
});
const Fan = resource('example.com/v1', 'Fan', { suppliesCrd: true, spec, versions: { v2: { spec: v2 } } });
export default provider({
  name: 'fans',
  controllers: { fans: controller(Fan, { sync: ({ object, deadline }) => void deadline('speed' + object.spec.speed, '2100-01-01T00:00:00Z') }) },
  admission: { fans: admission(Fan, { default: ({ object }) => ({ spec: { colour: object.spec.colour ?? 'white' } }) }) },
});`,
);
const config = fileWith({ providers: { [folder]: {} } });
const fan = (version: string, spec: object = {}) => ({
  apiVersion: `example.com/${version}`,
  kind: 'Fan',
  metadata: { name: 'a', namespace: 'default' },
  spec,
});

/** Plays kube-proxy: it hands each connection to the next of `ports`. */
async function startBalancer() {
  let turn = 0;
  const server = createServer((incoming) => {
    const outgoing = connect(balancer.ports[turn++ % balancer.ports.length] ?? balancer.closedPort, '127.0.0.1');
    incoming.pipe(outgoing).pipe(incoming);
    outgoing.on('error', () => incoming.destroy());
    incoming.on('error', () => outgoing.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const balancer = { port: (server.address() as any).port, ports: [] as number[], closedPort: await freePort() };
  return balancer;
}

async function servedAt(port: number): Promise<string> {
  const socket = connectTls({ host: '127.0.0.1', port, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const { serialNumber } = socket.getPeerCertificate();
  socket.destroy();
  return serialNumber;
}

it(
  'fails no request through a renewal and the end of a replica, and mends a lost CA bundle',
  { timeout: 240_000 },
  async () => {
    const [plane, balancer] = await Promise.all([borrowControlPlane(), startBalancer()]);
    onTestFinished(() => plane.stop());
    const printed = await telltale(
      'manifests',
      '--crds',
      '--name=air',
      '--install-namespace=ops',
      `--config=${config}`,
    );
    expect(printed.stderr).toBe('note: The CRD of Fan cannot check v1 spec.speed: .refine(), so a webhook does.\n');
    const objects = parseAllDocuments(printed.stdout.replaceAll('port: 9443', `port: ${balancer.port}`)).map(
      (document) => document.toJS(),
    );
    const one = (kind: string) => objects.findLast((object) => object.kind === kind);
    const [container] = one('Deployment').spec.template.spec.containers;
    const flags = container.args.filter((flag) => /^--(leader|webhook-service)/.test(flag));
    expect(one('Service').spec.ports[0].targetPort).toBe(
      container.ports.find(({ containerPort }) => containerPort === 9443).name,
    );
    // No pod runs here, so the Service leads to loopback.
    one('Service').spec = { type: 'ExternalName', externalName: 'localhost' };
    const validating = one('ValidatingWebhookConfiguration');
    for (const object of objects) if (object !== validating) await plane.client.create(object);
    const kubeconfig = plane.kubeconfigFor(await plane.serviceAccountToken('ops', 'air'));
    const common = [...flags, `--config=${config}`, `--kubeconfig=${kubeconfig}`];

    const check = () => telltale('check', ...common, '--webhook-bind-address=127.0.0.1:9443');
    expect(await check()).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('ValidatingWebhookConfiguration air-webhooks.ops is not installed'),
    });
    await plane.client.create(validating);
    expect(await check()).toMatchObject({ code: 0, stdout: expect.stringContaining('set to call its webhooks') });

    const replicas = await Promise.all(
      [0, 1].map(async () => {
        const [port, probes] = [await freePort(), await freePort()];
        const running = startBinary([
          'run',
          ...common,
          `--webhook-bind-address=127.0.0.1:${port}`,
          `--health-probe-bind-address=127.0.0.1:${probes}`,
        ]);
        const probe = () => fetch(`http://127.0.0.1:${probes}${container.readinessProbe.httpGet.path}`);
        await eventually(async () => expect(await (await probe()).text(), running.output.stderr).toBe('ok\n'), 30);
        balancer.ports.push(port);
        return { ...running, port };
      }),
    );
    expect((await eventually(() => plane.client.create(fan('v2', { rpm: 1 })))).spec).toEqual({
      rpm: 1,
      colour: 'white',
    });
    await expect(plane.client.patch(fan('v2'), { spec: { rpm: 13 } })).rejects.toThrow('spec.speed: is unlucky');

    const webhooks = validating.webhooks;
    await plane.client.patch(validating, { webhooks });
    await eventually(async () => (await plane.client.get<any>(validating)).webhooks[0].clientConfig.caBundle);
    await eventually(() => plane.client.patch(fan('v2'), { spec: { rpm: 2 } }));

    let speed = 100;
    async function requestUntil(isDone: () => Promise<boolean> | boolean) {
      for (let afterwards = 0; afterwards < 10; afterwards += Number(await isDone())) {
        await plane.client.patch(fan('v2'), { spec: { rpm: ++speed } });
        expect((await plane.client.get<any>(fan('v1'))).spec.speed).toBe(speed);
      }
    }
    // Time passes for the certificate: one near its end is staged, is served, and is then due for renewal.
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'air-webhooks', namespace: 'ops' } };
    const staged = await issueCertificate(
      ['air-webhooks.ops.svc'],
      Date.now() - (730 * 24 * HOUR * 2 - HOUR) / 3 + 20_000,
    );
    const [first, aged] = [await servedAt(replicas[0].port), new X509Certificate(staged.certificate).serialNumber];
    const data = Object.entries(secretDataOf({ staged })).filter(([key]) => key.startsWith('staged-'));
    await plane.client.patch(secret, { data: Object.fromEntries(data) });
    await plane.client.patch(validating, { metadata: { labels: { look: 'now' } } });
    await requestUntil(async () => {
      const serials = await Promise.all(replicas.map(({ port }) => servedAt(port)));
      return serials.every((serial) => serial === serials[0] && serial !== first && serial !== aged);
    });

    const [leaving] = replicas;
    leaving.child.kill('SIGTERM');
    // A Service learns of a pod's end a moment after the pod does.
    setTimeout(() => balancer.ports.splice(balancer.ports.indexOf(leaving.port), 1), 500);
    await requestUntil(() => leaving.child.exitCode !== null);
    expect(leaving.child.exitCode).toBe(0);
    for (const { output } of replicas) expect(output.stderr).not.toMatch(/"level":"error"/);
  },
);

it.each([
  [['--webhook-url=https://127.0.0.1:1'], /need --webhook-bind-address/],
  [['--webhook-url=http://127.0.0.1:1'], /Give https:/],
  [['--webhook-service=webhooks'], /NAMESPACE\/NAME/],
])('refuses %j', async (flags, cause) => {
  expect(await telltale('run', `--config=${config}`, ...flags)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  });
});

it('explains an object that a file holds in another version than the stored one', async () => {
  const { stdout, stderr } = await telltale(
    'explain',
    `--config=${config}`,
    '--output=json',
    '-f',
    fileWith(fan('v2', { rpm: 7 })),
    'fan',
    'a',
  );
  expect(stdout, stderr).toContain('speed7');
});
