import { FakeClock } from '../../testing/src/fake-clock.js';
import * as host from '../src/host.js';
import { Clock, Log, Outside, provider } from '../src/index.js';

export { FakeClock };

export const SEEDED = { seed: 20261225, numRuns: 200 };
export const T0 = Date.parse('2026-01-01T12:00:00Z');
export const at = (seconds: number) => new Date(T0 + seconds * 1000).toISOString().replace('.000', '');

export const objectOf = (kind: string, { metadata = {}, ...rest }: any = {}) => ({
  apiVersion: 'example.com/v1',
  kind,
  metadata: {
    name: 'a',
    namespace: 'ns',
    uid: `uid-of-${metadata.name ?? 'a'}`,
    resourceVersion: '1',
    generation: 1,
    creationTimestamp: at(0),
    ...metadata,
  },
  ...rest,
});

/** Runs passes on ports that only take notes. What the API server makes of the writes is tested in the runtime. */
export function bench(controller, { settings = {}, outside = undefined as any, reader = {}, writer = {} } = {}) {
  const clock = new FakeClock(T0);
  const notes = { writes: [] as any[], events: [] as any[], logs: [] as any[], woken: [] as string[] };
  const configuration = host.configureProvider(provider({ name: 'test', controllers: { test: controller } }), settings);
  const services = host.createProviderContainer(host.container, configuration);
  const noting = (verb) => async (_resource, target, body) => {
    notes.writes.push({ verb, name: target.metadata.name, body });
    const resourceVersion = String(Number(target.metadata.resourceVersion) + 1);
    return host.applyMergePatch(host.applyMergePatch(target, body), { metadata: { resourceVersion } });
  };
  const logAt = (level) => (message, fields) => notes.logs.push({ level, message, ...fields });
  services
    .registerInstance(Clock, clock)
    .registerInstance(Log, { debug: logAt('debug'), info: logAt('info'), warn: logAt('warn'), error: logAt('error') })
    .registerInstance(host.Reader, { get: async () => undefined, list: async () => [], ...reader })
    .registerInstance(host.Writer, {
      patch: noting('patch'),
      patchStatus: noting('status'),
      delete: noting('delete'),
      ...writer,
    })
    .registerInstance(host.EventSink, { record: (event) => notes.events.push(event) })
    .registerInstance(Outside, outside ?? { allowQuery() {}, allowEffect() {} });
  const pools = host.createTaskPools(controller, configuration, clock, (key) => notes.woken.push(key));
  const runner = new host.PassRunner(controller, configuration, { ports: services, services }, pools);
  const run = (object, signal = new AbortController().signal): Promise<any> => runner.run(object, signal);
  return { ...notes, clock, pools, run };
}

export const gist = (conditions) =>
  (conditions ?? []).map(({ type, status, reason }) => [type, status, reason].filter(Boolean).join('/'));
