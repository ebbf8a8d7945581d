// A control plane, and an agent that notes its runs in files and contacts nothing.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { conditionMatchers, crdsOf, eventually, startProvider } from '@telltale/testing';
import type { ExpectedCondition, StartOptions } from '@telltale/testing';
import { expect, onTestFinished } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import provider from '../src/index.js';
import { API_VERSION, NODE_NAME } from '../src/upstream.js';
import { METADATA_XML } from './fixtures.js';

expect.extend(conditionMatchers);

const agentScript = (records: string) => `#!/bin/sh
cd '${records}'
while IFS='=' read -r name value; do
  case $name in action) action=$value ;; plug) plug=$value ;; esac
done
echo "$action $plug" >>log
if [ "$action" = metadata ]; then echo '${METADATA_XML}'; exit; fi
while [ -e "$PWD/log" ] && [ "$(cat "$plug")" = hold ]; do sleep 0.05; done
if [ -e "$plug.says" ]; then cat "$plug.says" >&2; fi
exit "$(cat "$plug")"
`;

export type Lab = Awaited<ReturnType<typeof openLab>>;
export const startPlane = () => borrowControlPlane({ crds: crdsOf(provider) });

/** A namespace and an agents directory for one test. */
export async function openLab(plane: Awaited<ReturnType<typeof startPlane>>) {
  const { client } = plane;
  const namespace = await plane.createNamespace();
  const [agentsDirectory, records] = ['agents', 'records'].map((name) => join(plane.directory, namespace, name)) as [
    string,
    string,
  ];
  for (const folder of [agentsDirectory, records]) mkdirSync(folder, { recursive: true });
  const install = (name: string, script = agentScript(records), mode = 0o755) =>
    writeFileSync(join(agentsDirectory, name), script, { mode });
  install('fence_test');
  const log = () =>
    existsSync(join(records, 'log')) ? readFileSync(join(records, 'log'), 'utf8').split('\n').slice(0, -1) : [];
  const base = { agent: 'fence_test', retryinterval: '10ms', sharedparameters: { '--plug': '{{.NodeName}}' } };
  const unique = (prefix: string) => `${prefix}-${randomUUID().slice(0, 8)}`;

  /** An unreachable node with one pod. Its agent exits with `behaviour`, or holds until told otherwise. */
  async function machine(behaviour: number | 'hold' = 0, name = unique('node')) {
    // One write that does not truncate, so that a polling agent never reads an empty file.
    const behave = (next: number | 'hold') =>
      writeFileSync(join(records, name), String(next).padEnd(4, '\n'), {
        flag: existsSync(join(records, name)) ? 'r+' : 'w',
      });
    behave(behaviour);
    const status = { nodeInfo: { bootID: 'first' }, conditions: [{ type: 'Ready', status: 'Unknown' }] };
    const node = await client.create({ apiVersion: 'v1', kind: 'Node', metadata: { name }, status });
    const addPod = (metadata = {}) =>
      client.create({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: unique('pod'), namespace, ...metadata },
        spec: { nodeName: name, containers: [{ name: 'app', image: 'app' }] },
      });
    const pod = await addPod();
    const runs = () => log().filter((line) => line.endsWith(` ${name}`)).length;
    const taints = async (): Promise<string[]> =>
      (await client.get<any>(node)).spec.taints.map(({ key }) => key).filter((key) => !key.endsWith('/not-ready'));
    return {
      name,
      node,
      pod,
      addPod,
      behave,
      runs,
      taints,
      hasRun: (count = 1) => eventually(() => expect(runs()).toBe(count)),
      comeBack: () =>
        client.patchStatus(node, { nodeInfo: { bootID: 'second' }, conditions: [{ type: 'Ready', status: 'True' }] }),
      remediate: (spec = {}, { name: own = unique('far'), annotations = {} } = {}) =>
        client.create({
          apiVersion: API_VERSION,
          kind: 'FenceAgentsRemediation',
          metadata: { name: own, namespace, annotations: { [NODE_NAME]: name, ...annotations } },
          spec: { ...base, ...spec },
        }),
      expectUntouched: async () => expect([runs(), await taints(), await client.get(pod)]).toEqual([0, [], pod]),
    };
  }

  return {
    client,
    namespace,
    agentsDirectory,
    records,
    install,
    log,
    machine,
    template: (spec: object, statusValidationSample?: number | string, annotations = {}) =>
      client.create({
        apiVersion: API_VERSION,
        kind: 'FenceAgentsRemediationTemplate',
        metadata: { name: unique('template'), namespace, annotations },
        spec: { statusValidationSample, template: { spec: { ...base, ...spec } } },
      }),
    secret: (name: string, content: object) =>
      client.create({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, ...content }),
    async start({ settings, ...options }: StartOptions = {}) {
      const all = { agentsDirectory, recheckInterval: '200ms', ...settings };
      const running = await startProvider(plane, provider, { namespaces: [namespace], settings: all, ...options });
      onTestFinished(() => running.kill());
      return running;
    },
    shows: (ref: any, expected: ExpectedCondition, type = 'Succeeded') =>
      eventually(async () => {
        const object = await client.get<any>(ref);
        expect(object).toHaveCondition(type, expected);
        return object;
      }, 40),
  };
}

export const FINISHED = { status: 'True', reason: 'RemediationFinishedSuccessfully' } as const;
