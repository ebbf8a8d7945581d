import { SyncError, z, type ApiServer, type ServerVersion } from '@telltale/core';
import type { ApiClient } from '../cluster/api-client.js';

/** Managed clusters append to the number, as in `28+`. */
const number = z
  .string()
  .transform((text) => Number.parseInt(text, 10))
  .pipe(z.int());
const versionSchema = z.object({ major: number, minor: number });

export function apiServerOf(api: Pick<ApiClient, 'call'>): ApiServer {
  return {
    async version(signal: AbortSignal): Promise<ServerVersion> {
      const attempt = 'reading the version of Kubernetes';
      const { data } = versionSchema.safeParse(await api.call(attempt, { method: 'GET', path: '/version', signal }));
      if (!data) throw SyncError.transient('ApiUnavailable', `${attempt}: the answer has no major and minor number`);
      return data;
    },
  };
}
