// One process, one transport and one cache: no provider may suffer from another's trouble.
import { configureProvider } from '@telltale/core/internal';
import { Runtime, createLogger, loadClusterAccess } from '@telltale/runtime/internal';
import { crdsOf, eventually, playStory } from '@telltale/testing';
import { expect, it, onTestFinished } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import { BUILT_IN_PROVIDERS } from '../src/loading/built-in-providers.js';
import { compose } from '@telltale/core/internal';

const [LACKS_CRDS, THROWS] = ['machine-pool', 'virtualization'];
const BROKEN_OBJECTS = 40;

it('runs all four, where one that lacks its CRDs and one that throws on every pass hold up no other', async () => {
  const plane = await borrowControlPlane();
  onTestFinished(() => plane.stop());
  const cast: Record<string, any> = {};
  for (const [name, { load, loadDemo }] of Object.entries(BUILT_IN_PROVIDERS)) {
    const [provider, demo] = [(await load()).default, (await loadDemo()).default];
    const prepared = await demo.prepare({
      cluster: plane.client,
      directory: plane.directory,
      kubeconfig: plane.kubeconfig,
    });
    onTestFinished(() => prepared.stop?.());
    cast[name] = { provider, prepared, crds: crdsOf(provider, demo.kinds) };
    if (name !== LACKS_CRDS) await plane.installCrds(cast[name].crds);
  }
  const names = Object.keys(cast);
  expect(names).toHaveLength(4);

  let isBroken = true;
  const { controllers } = cast[THROWS].provider;
  const breakable = Object.entries<any>(controllers).map(([name, controller]) => {
    const sync = (...args) => {
      if (isBroken) throw new TypeError('a bug');
      return controller.sync(...args);
    };
    // Retried so often that its workers are never idle.
    return [name, { ...controller, sync, backoff: { base: 50, max: 200 } }];
  });
  cast[THROWS].provider = { ...cast[THROWS].provider, controllers: Object.fromEntries(breakable) };
  const namespace = await plane.createNamespace();
  for (let index = 0; index < BROKEN_OBJECTS; index++) {
    const metadata = { name: `vm-${index}`, namespace };
    await plane.client.create({
      apiVersion: 'kubevirt.io/v1',
      kind: 'VirtualMachine',
      metadata,
      spec: { runStrategy: 'Halted', template: {} },
    });
  }

  const providers = compose(names.map((name) => configureProvider(cast[name].provider, cast[name].prepared.settings)));
  for (const { configuration, container } of providers) cast[configuration.provider.name].prepared.bind?.(container);
  let panics = 0;
  const runtime = new Runtime({
    access: loadClusterAccess({ kubeconfig: plane.controllerKubeconfig }),
    providers,
    log: createLogger({ write: () => undefined }),
    election: { namespace: 'default', onLost: () => expect.unreachable('a Lease was lost') },
    onPass: ({ result }) => void (panics += Number(result.errors[0]?.reason === 'InternalError')),
  });
  onTestFinished(() => runtime.halt());
  void runtime.start();
  const play = (...some) => Promise.all(some.map((name) => playStory(plane, cast[name].prepared.stories[0])));
  const leases = async () => {
    const listed = await plane.client.list({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { namespace: 'default' },
    });
    return listed.map(({ metadata }) => metadata.name);
  };

  await eventually(() => panics > BROKEN_OBJECTS, 60);
  await play('fence-agents', 'extensions');
  expect(runtime.unready()).toContain('machine-pool: the CRD of AzureMachinePool is not installed');
  expect(runtime.unready().filter((reason) => !reason.startsWith(LACKS_CRDS))).toEqual([]);
  // A replica that cannot run a provider leaves its Lease to one that can.
  expect(await leases()).toEqual(['telltale-extensions', 'telltale-fence-agents', 'telltale-virtualization']);

  isBroken = false;
  await plane.installCrds(cast[LACKS_CRDS].crds);
  await eventually(() => expect(runtime.unready()).toEqual([]), 60);
  await play(...names);
  expect(await leases()).toHaveLength(4);
}, 240_000);
