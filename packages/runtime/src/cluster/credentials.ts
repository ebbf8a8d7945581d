import { readFile } from 'node:fs/promises';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { SECOND, SyncError, type Clock } from '@telltale/core';
import type { ClusterAccess } from './kubeconfig.js';

export type TlsOptions = Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;

export interface Credentials {
  /** Those of every request. */
  headers: OutgoingHttpHeaders;
  tls: TlsOptions;
  /** Only with `proxy-url`. */
  proxyAgent: Agent | undefined;
}

/** Short, so that a rotated file is picked up; long enough that a plugin does not run for each request. */
const REUSE_FOR = 30 * SECOND;

/** Credentials, looked up once for all requests that want them at the same time. */
export class CredentialSource {
  private config: KubeConfig | undefined;
  private current: { lookup: Promise<Credentials>; until: number } | undefined;

  constructor(
    private readonly access: ClusterAccess,
    private readonly clock: Clock,
  ) {}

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
    this.config = undefined;
  }

  private async lookUp(): Promise<Credentials> {
    const { cluster, user } = this.access;
    let options: RequestOptions;
    const headers: OutgoingHttpHeaders = { accept: 'application/json', 'user-agent': 'telltale' };
    try {
      const isStatic = !user.exec && !user['auth-provider'] && !cluster['proxy-url'];
      options = await (isStatic ? staticOptions(this.access) : this.askClientNode());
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

  private async askClientNode(): Promise<RequestOptions> {
    const { toKubeConfig } = await import('./client-node.js');
    const options: RequestOptions = {};
    await (this.config ??= toKubeConfig(this.access)).applyToHTTPSOptions(options);
    return options;
  }
}

/** What `KubeConfig` would make of credentials that are files or text. */
async function staticOptions({ cluster, user }: ClusterAccess): Promise<RequestOptions> {
  const pem = async (path?: string | null, base64?: string | null): Promise<Buffer | undefined> => {
    if (path) return readFile(path);
    return base64 ? Buffer.from(base64, 'base64') : undefined;
  };
  const token = user.token?.trim();
  return {
    ca: await pem(cluster['certificate-authority'], cluster['certificate-authority-data']),
    cert: await pem(user['client-certificate'], user['client-certificate-data']),
    key: await pem(user['client-key'], user['client-key-data']),
    servername: cluster['tls-server-name'] ?? undefined,
    auth: user.username ? `${user.username}:${user.password ?? ''}` : undefined,
    headers: { ...(token && { Authorization: `Bearer ${token}` }), ...(user.as && { 'Impersonate-User': user.as }) },
  };
}
