import type { Http } from '@telltale/core';
import { expect } from 'vitest';
import { CatalogBuilder } from '../src/catalog/content.js';

export const SEEDED = { seed: 20_240_683, numRuns: 300 };

export interface Release {
  version: string;
  replaces?: string;
  skips?: string[];
  skipRange?: string;
  channels?: string[];
  image?: string;
  /** By default it is a plain bundle. */
  properties?: object[];
  deprecated?: string;
}

/** The catalog entries of a package whose bundles are named `<name>.v<version>`. */
export function entriesOf(name: string, releases: Release[], notices: object[] = []): object[] {
  const id = (version: string) => `${name}.v${version}`;
  const channelsOf = (release: Release) => release.channels ?? ['stable'];
  return [
    { schema: 'olm.package', name, defaultChannel: 'stable' },
    ...[...new Set(releases.flatMap(channelsOf))].map((channel) => ({
      schema: 'olm.channel',
      package: name,
      name: channel,
      entries: releases
        .filter((release) => channelsOf(release).includes(channel))
        .map(({ version, replaces, skips, skipRange }) => ({
          name: id(version),
          replaces: replaces && id(replaces),
          skips: skips?.map(id),
          skipRange,
        })),
    })),
    ...releases.map(({ version, image, properties = [{ type: 'olm.bundle.mediatype', value: 'plain+v0' }] }) => ({
      schema: 'olm.bundle',
      package: name,
      name: id(version),
      image: image ?? `images.invalid/${name}:${version}`,
      properties: [{ type: 'olm.package', value: { packageName: name, version } }, ...properties],
    })),
    {
      schema: 'olm.deprecations',
      package: name,
      entries: [
        ...notices,
        ...releases
          .filter(({ deprecated }) => deprecated)
          .map(({ version, deprecated }) => ({
            reference: { schema: 'olm.bundle', name: id(version) },
            message: deprecated,
          })),
      ],
    },
  ];
}

export const jsonLines = (entries: object[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');

export function chunksOf(input: string | Uint8Array, size: number): Buffer[] {
  const bytes = Buffer.from(input);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}

export async function contentOf(text: string | Uint8Array, { chunk = 65_536, warnings = [] as string[] } = {}) {
  const builder = new CatalogBuilder((warning) => warnings.push(warning));
  await builder.read(chunksOf(text, chunk));
  return builder.content;
}

export const loopbackHttp = {
  async open(url, options) {
    expect(new URL(url).hostname).toBe('127.0.0.1');
    const response = await fetch(url, { headers: options?.headers, redirect: 'manual' });
    const body = [Buffer.from(await response.arrayBuffer())];
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: body as never,
      discard() {},
    };
  },
} as Http;
