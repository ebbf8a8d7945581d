import { createHash } from 'node:crypto';
import { z } from '@telltale/core';
import { BundleFiles, UNPACKED_LIMIT, unpacksTooLarge, type Compression } from '../bundle/layers.js';
import { invalidBundle } from '../bundle/refusal.js';
import { MEBIBYTE } from '../support/documents.js';
import { DIGEST } from './reference.js';
import { parseAnswer, pullFailure, type Repository } from './repository.js';

const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');
const LAYER_TYPES = new Map<string, Compression>([
  ['application/vnd.oci.image.layer.v1.tar', 'none'],
  ['application/vnd.oci.image.layer.v1.tar+gzip', 'gzip'],
  ['application/vnd.docker.image.rootfs.diff.tar', 'none'],
  ['application/vnd.docker.image.rootfs.diff.tar.gzip', 'gzip'],
]);
const MANIFEST_LIMIT = 4 * MEBIBYTE;
const MOST_NESTED_INDEXES = 4;

const descriptor = z.object({
  mediaType: z.string().default(''),
  digest: z.string().regex(DIGEST),
  size: z.int().nonnegative(),
  platform: z.object({ os: z.string().optional(), architecture: z.string().optional() }).nullish(),
});
const manifestOrIndex = z.object({ layers: z.array(descriptor).nullish(), manifests: z.array(descriptor).nullish() });

/** The files under `manifests/` and `metadata/` of an image, by path. */
export async function pullFiles(repository: Repository, reference: string): Promise<ReadonlyMap<string, Buffer>> {
  const layers = (await layersOf(repository, reference)).map((layer) => {
    const compression = LAYER_TYPES.get(layer.mediaType);
    if (!compression) throw invalidBundle(`a layer has the type "${layer.mediaType}", which is not tar or tar+gzip`);
    return { ...layer, compression };
  });
  // gzip adds little even to what it cannot compress.
  if (layers.reduce((sum, { size }) => sum + size, 0) > UNPACKED_LIMIT + MEBIBYTE) throw unpacksTooLarge();

  const files = new BundleFiles();
  for (const { digest, size, compression } of layers) {
    const { body } = await repository.get(`blobs/${digest}`, '*/*', size);
    // Before it is unpacked, so that a bad download is never taken for a bad bundle.
    verify('a layer', body, digest);
    await files.apply(body, compression);
  }
  return files.byPath;
}

async function layersOf(repository: Repository, first: string): Promise<z.output<typeof descriptor>[]> {
  for (let reference = first, depth = 0; depth <= MOST_NESTED_INDEXES; depth++) {
    const { body, digest } = await repository.get(`manifests/${reference}`, MANIFEST_TYPES, MANIFEST_LIMIT);
    if (body.length > MANIFEST_LIMIT) throw pullFailure(`the manifest is over ${MANIFEST_LIMIT / MEBIBYTE} MiB`);
    const expected = [reference, digest ?? ''].find((candidate) => DIGEST.test(candidate));
    if (expected) verify('the manifest', body, expected);

    const { layers, manifests } = parseAnswer('the manifest', manifestOrIndex, body);
    if (layers) return layers;
    const chosen =
      manifests?.find(({ platform }) => platform?.os === 'linux' && platform.architecture === 'amd64') ??
      manifests?.[0];
    if (!chosen) throw pullFailure('the manifest lists neither layers nor other manifests');
    reference = chosen.digest;
  }
  throw pullFailure('the indexes are nested too deeply');
}

function verify(what: string, body: Buffer, digest: string): void {
  const [algorithm = '', expected] = digest.split(':');
  if (createHash(algorithm).update(body).digest('hex') === expected) return;
  throw pullFailure(`${what} does not match its digest ${digest}`);
}
