import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { issueCertificate } from '@telltale/core/internal';
import { AUDIT_POLICY } from './audit.js';
import { ApiClient } from './client.js';
import { freePort } from './ports.js';
import type { Program, Sandbox } from './sandbox.js';

const START_LIMIT_SECONDS = 150;
const PORT_ATTEMPTS = 5;
/** What the API server would put in a certificate of its own. */
const HOSTS = ['127.0.0.1', 'localhost', '10.0.0.1', 'kubernetes', 'kubernetes.default', 'kubernetes.default.svc'];

class PortTaken extends Error {}

/** Neither server can be handed an open socket, so each may lose its port to another process while it starts. */
async function retryIfPortTaken<T>(start: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start();
    } catch (error) {
      if (!(error instanceof PortTaken) || attempt === PORT_ATTEMPTS) throw error;
    }
  }
}

/** Repeats `probe` until it resolves, and fails at once if the program ends. */
export async function untilReady<T>(name: string, program: Program, probe: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + START_LIMIT_SECONDS * 1000;
  while (program.isRunning() && performance.now() < deadline) {
    const ready = await Promise.race([
      probe().then(
        (value) => ({ value }),
        () => undefined,
      ),
      program.exited.then(() => undefined),
    ]);
    if (ready) return ready.value;
    await sleep(50);
  }
  const output = program.tail();
  const problem = program.isRunning() ? `was not ready after ${START_LIMIT_SECONDS} s` : 'ended while starting';
  const message = `${name} ${problem}. Its last output:\n${output}\nKUBEBUILDER_ASSETS chooses other programs; Kubernetes 1.34 is known to work.`;
  throw output.includes('address already in use') ? new PortTaken(message) : new Error(message);
}

/** etcd takes settings from its environment, and both would take a surrounding cluster from there. */
export function serverEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(ETCD_|KUBE)/.test(name)));
}

export interface Etcd {
  readonly url: string;
  /** Stops it for as long as its data takes to copy. Resolves to a function that puts the copy back. */
  snapshot(): Promise<() => Promise<void>>;
}

export function startEtcd(sandbox: Sandbox, command: string): Promise<Etcd> {
  return retryIfPortTaken(async () => {
    const name = `etcd-${randomUUID()}`;
    const url = `http://127.0.0.1:${await freePort()}`;
    const peerUrl = `http://127.0.0.1:${await freePort()}`;
    const data = join(sandbox.directory, name);
    const args = [
      `--name=${name}`,
      `--data-dir=${data}`,
      '--unsafe-no-fsync',
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=${name}=${peerUrl}`,
    ];
    // etcd 3.4 wants to be told that Arm is meant.
    const arch = process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {};
    const launch = async (): Promise<Program> => {
      const program = sandbox.start(command, args, { ...serverEnvironment(), ...arch });
      await untilReady(command, program, () => answersAs(name, url));
      return program;
    };
    let running = await launch();
    const replace = async (target: string, source: string): Promise<void> => {
      await running.stop();
      await rm(target, { recursive: true, force: true });
      await cp(source, target, { recursive: true });
      running = await retryIfPortTaken(launch);
    };
    return {
      url,
      async snapshot(): Promise<() => Promise<void>> {
        const copy = `${data}-${randomUUID()}`;
        await replace(copy, data);
        return async (): Promise<void> => {
          await replace(data, copy);
          await rm(copy, { recursive: true });
        };
      },
    };
  });
}

/** By name, because the winner of the port may be another etcd. */
async function answersAs(name: string, url: string): Promise<void> {
  const response = await fetch(`${url}/v3/cluster/member/list`, {
    method: 'POST',
    body: '{}',
    signal: AbortSignal.timeout(5000),
  });
  if (!(await response.text()).includes(name)) throw new Error('another server answered');
}

export interface ApiServer {
  readonly port: number;
  readonly ca: string;
  readonly auditLog: string;
  readonly tokens: { readonly admin: string; readonly controller: string };
  restart(meanwhile?: () => Promise<void>): Promise<void>;
}

export async function startApiServer(
  sandbox: Sandbox,
  command: string,
  etcdUrl: string,
  extraArgs: readonly string[],
): Promise<ApiServer> {
  const tokens = { admin: randomUUID(), controller: randomUUID() };
  const tokenRows = Object.entries(tokens).map(([user, token]) => `${token},${user},${user},system:masters\n`);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keyFile = sandbox.write('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  // Left to itself the server makes RSA keys, which slow its start and every handshake.
  const { certificate, authority: ca, key } = await issueCertificate(HOSTS, Date.now());
  sandbox.write('apiserver.crt', certificate + ca);
  sandbox.write('apiserver.key', key);
  const auditLog = sandbox.write('audit.log', '');
  const args = [
    `--etcd-servers=${etcdUrl}`,
    `--cert-dir=${sandbox.directory}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.0.0.0/16',
    '--authorization-mode=RBAC',
    `--token-auth-file=${sandbox.write('tokens.csv', tokenRows.join(''))}`,
    // No controller manager runs to make the service account that this plug-in wants for each pod.
    '--disable-admission-plugins=ServiceAccount',
    // Streaming lists need a newer etcd than 3.4.16.
    '--feature-gates=WatchList=false',
    '--service-account-issuer=https://127.0.0.1',
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    `--audit-policy-file=${sandbox.write('audit-policy.json', JSON.stringify(AUDIT_POLICY))}`,
    `--audit-log-path=${auditLog}`,
    // In megabytes. A rotation would hide earlier requests.
    '--audit-log-maxsize=10000',
    ...extraArgs,
  ];

  async function launch(port: number): Promise<{ program: Program; port: number }> {
    const program = sandbox.start(command, [...args, `--secure-port=${port}`], serverEnvironment());
    return untilReady(command, program, async () => {
      // Only this server has the certificate, so no other can pass this probe.
      const client = new ApiClient({ port, ca, token: tokens.admin });
      try {
        await client.request('GET', '/readyz');
        // It is made in the background, and may come after readiness.
        await client.request('GET', '/api/v1/namespaces/default');
      } finally {
        client.disconnect();
      }
      return { program, port };
    });
  }

  let running = await retryIfPortTaken(async () => launch(await freePort()));
  const { port } = running;
  return {
    port,
    ca,
    auditLog,
    tokens,
    async restart(meanwhile): Promise<void> {
      await running.program.stop();
      await meanwhile?.();
      running = await retryIfPortTaken(() => launch(port));
    },
  };
}
