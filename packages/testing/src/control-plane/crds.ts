import { eventually } from '../wait.js';
import { ApiError, type ApiClient, type ObjectRef } from './client.js';

interface StoredCrd extends ObjectRef {
  readonly spec: {
    readonly group: string;
    readonly names: { readonly kind: string };
    readonly versions: { readonly name: string; readonly served: boolean }[];
  };
}

/** Creates or updates each CRD, and waits until discovery names it and each served version can be listed. */
export async function installCrds(client: ApiClient, crds: readonly ObjectRef[]): Promise<void> {
  await Promise.all(
    crds.map(async (crd) => {
      const { spec } = await client.create<StoredCrd>(crd).catch((error: unknown) => {
        if (error instanceof ApiError && error.code === 409) return client.patch<StoredCrd>(crd, crd);
        throw error;
      });
      for (const { name } of spec.versions.filter(({ served }) => served)) {
        await eventually(() => client.list({ apiVersion: `${spec.group}/${name}`, kind: spec.names.kind }), 60);
      }
    }),
  );
}
