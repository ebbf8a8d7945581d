// Finds and checks a kubeconfig by kubectl's rules. No error quotes the file, which holds credentials.
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { ConfigurationError, z } from '@telltale/core';
import { parseYaml, readTextFile } from '../yaml-file.js';
import { checkAccess } from './check-access.js';

const text = z.string().nullish();
const clusterSchema = z.looseObject({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': z.boolean().nullish(),
  'tls-server-name': text,
  'proxy-url': text,
});
const userSchema = z.looseObject({
  token: text,
  tokenFile: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': z.array(z.string()).nullish(),
  'auth-provider': z.looseObject({ name: z.string() }).nullish(),
  exec: z
    .looseObject({
      apiVersion: text,
      command: z.string(),
      env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
      provideClusterInfo: z.boolean().nullish(),
    })
    .nullish(),
});
const fileSchema = z.object({
  'current-context': text,
  clusters: z.array(z.object({ name: z.string(), cluster: clusterSchema })).nullish(),
  users: z.array(z.object({ name: z.string(), user: userSchema.nullish() })).nullish(),
  contexts: z
    .array(z.object({ name: z.string(), context: z.object({ cluster: text, user: text, namespace: text }) }))
    .nullish(),
});

export type KubeconfigFile = z.output<typeof fileSchema>;

/** One context of a kubeconfig, under the file's own keys. Paths are absolute. */
export interface ClusterAccess {
  cluster: z.output<typeof clusterSchema> & { server: string };
  user: z.output<typeof userSchema>;
  namespace: string | undefined;
}

export interface KubeconfigChoice {
  kubeconfig?: string | undefined;
  context?: string | undefined;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Looks at the given path, else `KUBECONFIG`, else the home file, else the pod's service account. */
export function loadClusterAccess(
  { kubeconfig, context }: KubeconfigChoice,
  env: NodeJS.ProcessEnv = process.env,
): ClusterAccess {
  const listed = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = listed.length > 0 ? listed : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const paths = kubeconfig === undefined ? candidates.filter((path) => existsSync(path)) : [kubeconfig];
  if (paths.length === 0) {
    const inCluster = context === undefined ? inClusterAccess(env) : undefined;
    if (inCluster) return inCluster;
    throw new ConfigurationError(
      `There is no kubeconfig at ${candidates.join(' or ')}, and this is not a pod. Name one with --kubeconfig or KUBECONFIG.`,
    );
  }
  const title = `The kubeconfig ${paths.join(delimiter)}`;
  const access = chooseContext(paths.map(readKubeconfig), context, title);
  checkAccess(access, title);
  return access;
}

/** `title` starts each error, as in "The kubeconfig in Secret a/b". */
export function parseKubeconfig(content: string, title: string): KubeconfigFile {
  const parsed = fileSchema.safeParse(parseYaml(content, title) ?? {});
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  throw new ConfigurationError(
    `${title} is not a kubeconfig: ${z.core.toDotPath(path) || 'the top level'}: ${message}`,
  );
}

/** Of several files, the first that defines a name wins. */
export function chooseContext(
  files: readonly KubeconfigFile[],
  wanted: string | undefined,
  title: string,
): ClusterAccess {
  const contexts = files.flatMap((file) => file.contexts ?? []);
  const name = wanted ?? files.map((file) => file['current-context']).find(Boolean);
  const chosen = contexts.find((entry) => entry.name === name)?.context;
  if (!name || !chosen) {
    const known =
      contexts.length > 0
        ? `Pick one with --context: ${contexts.map((entry) => entry.name).join(', ')}`
        : 'It defines none';
    throw new ConfigurationError(`${title} has no ${name ? `context "${name}"` : 'current context'}. ${known}.`);
  }
  const cluster = files.flatMap((file) => file.clusters ?? []).find((entry) => entry.name === chosen.cluster)?.cluster;
  const user = files.flatMap((file) => file.users ?? []).find((entry) => entry.name === chosen.user);
  const lacks = `${title} lacks what its context "${name}" names`;
  if (!cluster) throw new ConfigurationError(`${lacks}: the cluster "${chosen.cluster ?? ''}"`);
  if (chosen.user && !user) throw new ConfigurationError(`${lacks}: the user "${chosen.user}"`);
  const { server } = cluster;
  if (!server || !/^https?:\/\//.test(server) || !URL.canParse(server)) {
    throw new ConfigurationError(
      `${title} gives the cluster "${chosen.cluster ?? ''}" no server that is an https:// URL`,
    );
  }
  return { cluster: { ...cluster, server }, user: user?.user ?? {}, namespace: chosen.namespace ?? undefined };
}

function readKubeconfig(path: string): KubeconfigFile {
  const title = `The kubeconfig ${path}`;
  const file = parseKubeconfig(readTextFile(path, title), title);
  const absolute = (relative: string | null | undefined): string | undefined =>
    relative ? resolve(dirname(path), relative) : undefined;
  for (const { cluster } of file.clusters ?? [])
    cluster['certificate-authority'] = absolute(cluster['certificate-authority']);
  for (const { user } of file.users ?? []) {
    if (!user) continue;
    for (const key of ['client-certificate', 'client-key', 'tokenFile'] as const) user[key] = absolute(user[key]);
    if (user.exec?.command.includes('/')) user.exec.command = resolve(dirname(path), user.exec.command);
  }
  return file;
}

function inClusterAccess({
  KUBERNETES_SERVICE_HOST: host,
  KUBERNETES_SERVICE_PORT: port,
}: NodeJS.ProcessEnv): ClusterAccess | undefined {
  const [tokenFile, namespaceFile] = [join(SERVICE_ACCOUNT, 'token'), join(SERVICE_ACCOUNT, 'namespace')];
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': join(SERVICE_ACCOUNT, 'ca.crt'),
    },
    user: { tokenFile },
    namespace: existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : undefined,
  };
}
