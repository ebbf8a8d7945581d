import { SyncError, z } from '@telltale/core';
import { readSettingFile } from '../support/web.js';
import { DOCKER_HUB_API } from './reference.js';

const text = z.string().optional();
const dockerConfig = z.object({
  auths: z.record(z.string(), z.object({ auth: text, username: text, password: text })).default({}),
});

/** The `Authorization` header for `host`, if the file has one. It is read for each pull, as it may be rotated. */
export async function basicAuthorization(authFile: string | undefined, host: string): Promise<string | undefined> {
  if (authFile === undefined) return undefined;
  const { auths } = parseConfig(authFile, await readSettingFile('registryAuthFile', authFile));
  const [, entry = {}] = Object.entries(auths).find(([key]) => hostOfKey(key) === host) ?? [];
  const { auth, username, password = '' } = entry;
  if (auth) return `Basic ${Buffer.from(auth, 'base64').toString('base64')}`;
  return username ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` : undefined;
}

function parseConfig(authFile: string, content: string): z.output<typeof dockerConfig> {
  try {
    return dockerConfig.parse(JSON.parse(content));
  } catch {
    // The parser's own message would quote the credentials.
    throw SyncError.transient(
      'UnreadableFile',
      `the registryAuthFile ${authFile} is not a Docker config.json in UTF-8`,
    );
  }
}

/** `docker login` writes some keys as URLs, and Docker Hub's under other names than that of its API. */
function hostOfKey(key: string): string {
  const host = key.toLowerCase().replace(/^https?:\/\/([^/]*).*$/, '$1');
  return host.replace(/^(index\.)?docker\.io$/, DOCKER_HUB_API);
}
