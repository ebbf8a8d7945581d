import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isWrite, readAuditLog, type AuditedRequest } from './audit.js';
import { ApiClient, type ObjectRef } from './client.js';
import { findControllerManager, startControllerManager } from './controller-manager.js';
import { installCrds } from './crds.js';
import { ensurePrograms } from './programs.js';
import { Sandbox } from './sandbox.js';
import { startApiServer, startEtcd, type ApiServer, type Etcd } from './servers.js';

/** What `startControlPlane` starts and installs. */
export interface ControlPlaneOptions {
  /** CustomResourceDefinitions to install. */
  readonly crds?: readonly ObjectRef[];
  /** Further flags for kube-apiserver. */
  readonly apiServerArgs?: readonly string[];
  /**
   * Also starts kube-controller-manager: a Deployment then gets a ReplicaSet and pods, and owned objects go with their
   * owner. With `true` it is an error if the program cannot be had.
   */
  readonly controllerManager?: boolean | 'if-available';
  /** Takes the lines that report an installation, which otherwise go to standard error. */
  readonly onProgress?: (message: string) => void;
}

/** A real etcd and kube-apiserver on loopback. There is no kubelet or scheduler. */
export interface ControlPlane {
  /** Holds the data, logs and kubeconfigs. It is removed at the end, with whatever else was put there. */
  readonly directory: string;
  /** The API server's port on 127.0.0.1. */
  readonly port: number;
  /** The path of a kubeconfig for `admin`, whose requests are not audited. */
  readonly kubeconfig: string;
  /** The path of a kubeconfig for `controller`, the user under test: it has every right and is audited. */
  readonly controllerKubeconfig: string;
  /** Acts as `admin`. */
  readonly client: ApiClient;
  /** Whether kube-controller-manager runs. Without it there is no garbage collector. */
  readonly hasControllerManager?: boolean;

  /** Writes a kubeconfig for `'admin'`, `'controller'` or a bearer token. `port` puts a proxy in between. */
  kubeconfigFor(userOrToken: string, options?: { port?: number }): string;
  /** A token for a service account that exists. RBAC applies to it, and it is audited. */
  serviceAccountToken(namespace: string, name: string): Promise<string>;
  /** What `controller` and service accounts have asked so far. An entry may appear a moment after its reply. */
  requests(): AuditedRequest[];
  /** The writes among `requests()`, refused ones included, but not Leases or access reviews. */
  writes(): AuditedRequest[];
  /** Creates or updates CRDs and waits until they are served. */
  installCrds(crds: readonly ObjectRef[]): Promise<void>;
  /** Resolves to the name, which is random unless given. */
  createNamespace(name?: string): Promise<string>;
  /** Runs kubectl as `admin` and resolves to its standard output. */
  kubectl(...args: string[]): Promise<string>;
  /** Kills the API server, starts it on the same port and data, and waits until it is ready. */
  restartApiServer(): Promise<void>;
  /** Copies etcd's data. Resolves to a function that restores it, once, with the API server stopped meanwhile. */
  snapshotEtcd?(): Promise<() => Promise<void>>;
  /** Ends the servers and removes `directory`. The same happens if this process ends first, even by SIGKILL. */
  stop(): Promise<void>;
}

/** Starts a control plane, first installing its programs if need be. It never reads the user's kubeconfig. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  return (await startServers(options)).plane;
}

/** Also says where its etcd is. */
export async function startServers(options: ControlPlaneOptions): Promise<{ plane: ControlPlane; etcdUrl: string }> {
  const programs = await ensurePrograms({ onProgress: options.onProgress });
  const manager = findControllerManager(programs, options.controllerManager ?? false);
  const sandbox = await Sandbox.open(join(tmpdir(), 'telltale-control-plane-'));
  try {
    const etcd = await startEtcd(sandbox, programs.etcd);
    const server = await startApiServer(sandbox, programs.apiServer, etcd.url, options.apiServerArgs ?? []);
    const plane = assemble(sandbox, etcd, server, programs.kubectl);
    await plane.installCrds(options.crds ?? []);
    // After the CRDs, since its garbage collector looks for new kinds only every 30 s.
    if (manager) await startControllerManager(sandbox, manager, plane);
    return { plane: { ...plane, hasControllerManager: manager !== undefined }, etcdUrl: etcd.url };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

function assemble(sandbox: Sandbox, etcd: Etcd, server: ApiServer, kubectl: string): ControlPlane {
  const { directory } = sandbox;
  const client = new ApiClient({ port: server.port, ca: server.ca, token: server.tokens.admin });

  function kubeconfigFor(userOrToken: string, { port = server.port }: { port?: number } = {}): string {
    const token = userOrToken === 'admin' || userOrToken === 'controller' ? server.tokens[userOrToken] : userOrToken;
    const name = 'telltale-local';
    const cluster = {
      server: `https://127.0.0.1:${port}`,
      'certificate-authority-data': Buffer.from(server.ca).toString('base64'),
    };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    };
    return sandbox.write(`kubeconfig-${randomUUID().slice(0, 8)}`, JSON.stringify(config));
  }

  const kubeconfig = kubeconfigFor('admin');
  return {
    directory,
    port: server.port,
    kubeconfig,
    controllerKubeconfig: kubeconfigFor('controller'),
    client,
    kubeconfigFor,
    requests: () => readAuditLog(server.auditLog),
    writes: () => readAuditLog(server.auditLog).filter(isWrite),
    installCrds: (crds) => installCrds(client, crds),
    async serviceAccountToken(namespace, name): Promise<string> {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
      return (await client.request<{ status: { token: string } }>('POST', path, { spec: {} })).status.token;
    },
    async createNamespace(name = `test-${randomUUID().slice(0, 8)}`): Promise<string> {
      await client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      return name;
    },
    async kubectl(...args): Promise<string> {
      // KUBERC keeps the user's aliases and default flags out.
      const env = {
        ...process.env,
        KUBECONFIG: kubeconfig,
        KUBECACHEDIR: join(directory, 'kubectl-cache'),
        KUBERC: 'off',
      };
      const finished = promisify(execFile)(kubectl, args, { env, maxBuffer: Infinity });
      finished.child.stdin?.end();
      return (await finished).stdout;
    },
    restartApiServer: () => server.restart(),
    async snapshotEtcd(): Promise<() => Promise<void>> {
      const restore = await etcd.snapshot();
      return () => server.restart(restore);
    },
    async stop(): Promise<void> {
      client.disconnect();
      await sandbox.close();
    },
  };
}
