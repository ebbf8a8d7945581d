import { readFile } from 'node:fs/promises';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
// The package's root would load every generated client.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { SECOND, SyncError, type Clock } from '@telltale/core';
import type { ClusterAccess } from './kubeconfig.js';

export type TlsOptions = Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;

export interface Credentials {
  headers: OutgoingHttpHeaders;
  tls: TlsOptions;
  /** Only with `proxy-url`. */
  proxyAgent: Agent | undefined;
}

/** Short, so that a rotated file is picked up; long enough that a plugin does not run for each request. */
const REUSE_FOR = 30 * SECOND;

/** Credentials from client-node's `KubeConfig`, looked up once for all requests that want them at the same time. */
export class CredentialSource {
  private config: KubeConfig;
  private current: { lookup: Promise<Credentials>; until: number } | undefined;

  constructor(
    private readonly access: ClusterAccess,
    private readonly clock: Clock,
  ) {
    this.config = toKubeConfig(access);
  }

  get(): Promise<Credentials> {
    const now = this.clock.monotonic();
    if (this.current && now < this.current.until) return this.current.lookup;
    const lookup = this.lookUp();
    this.current = { lookup, until: now + REUSE_FOR };
    lookup.catch(() => {
      this.refuse(lookup);
    });
    return lookup;
  }

  /** The server did not accept these. Requests that were refused together cause one new look-up. */
  refuse(lookup: Promise<Credentials>): void {
    if (this.current?.lookup !== lookup) return;
    this.current = undefined;
    // A KubeConfig keeps a plugin's token until it expires.
    this.config = toKubeConfig(this.access);
  }

  private async lookUp(): Promise<Credentials> {
    const { cluster, user } = this.access;
    const options: RequestOptions = {};
    const headers: OutgoingHttpHeaders = {};
    try {
      await this.config.applyToHTTPSOptions(options);
      Object.assign(headers, options.headers);
      if (user.tokenFile) headers.Authorization = `Bearer ${(await readFile(user.tokenFile, 'utf8')).trim()}`;
    } catch (error) {
      const source = user.exec ? `the credential plugin ${user.exec.command} failed` : 'the credentials cannot be read';
      // A syntax error quotes the plugin's output, which is the token.
      const cause = error instanceof SyntaxError ? 'its output is not JSON' : error;
      throw SyncError.transient('Unauthorized', source, { cause });
    }
    if (options.auth) headers.Authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`;
    if (user['as-groups']) headers['Impersonate-Group'] = user['as-groups'];
    if (user['as-uid']) headers['Impersonate-Uid'] = user['as-uid'];
    const { ca, cert, key, servername } = options;
    return {
      headers,
      tls: { ca, cert, key, servername, rejectUnauthorized: !cluster['insecure-skip-tls-verify'] },
      proxyAgent: cluster['proxy-url'] ? (options.agent as Agent) : undefined,
    };
  }
}

function toKubeConfig({ cluster, user }: ClusterAccess): KubeConfig {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      caFile: cluster['certificate-authority'] ?? undefined,
      caData: cluster['certificate-authority-data'] ?? undefined,
      // It refuses plain HTTP, as `kubectl proxy` serves it, without this.
      skipTLSVerify: cluster.server.startsWith('http:') || (cluster['insecure-skip-tls-verify'] ?? false),
      tlsServerName: cluster['tls-server-name'] ?? undefined,
      proxyUrl: cluster['proxy-url'] ?? undefined,
    },
    {
      name: 'user',
      token: user.token?.trim(),
      certFile: user['client-certificate'] ?? undefined,
      certData: user['client-certificate-data'] ?? undefined,
      keyFile: user['client-key'] ?? undefined,
      keyData: user['client-key-data'] ?? undefined,
      username: user.username ?? undefined,
      password: user.password ?? undefined,
      impersonateUser: user.as ?? undefined,
      authProvider: user['auth-provider'],
      exec: user.exec && { ...user.exec, env: [...(user.exec.env ?? []), execInfo(cluster, user.exec)] },
    },
  );
  return config;
}

/** Plugins read this to learn which version of the protocol to answer in. client-node does not set it. */
function execInfo(
  cluster: ClusterAccess['cluster'],
  exec: NonNullable<ClusterAccess['user']['exec']>,
): { name: string; value: string } {
  const about = {
    server: cluster.server,
    'certificate-authority-data': cluster['certificate-authority-data'] ?? undefined,
  };
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? about : undefined };
  return {
    name: 'KUBERNETES_EXEC_INFO',
    value: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
  };
}
