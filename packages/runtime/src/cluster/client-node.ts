// Imported only for a credential plugin or a proxy, since client-node costs about a tenth of the process's memory.
// The package's root would load every generated client.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { ClusterAccess } from './kubeconfig.js';

export function toKubeConfig({ cluster, user }: ClusterAccess): KubeConfig {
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
