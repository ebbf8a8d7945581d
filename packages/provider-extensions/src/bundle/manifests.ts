// From the files of a registry+v1 bundle to its objects.
import { compareText, isJsonObject, z } from '@telltale/core';
import type { ScalarTag, Tags } from 'yaml';
import { MEBIBYTE, MalformedDocument, OversizedDocument, readDocuments } from '../support/documents.js';
import type { DocumentOptions } from '../support/documents.js';
import { csvSchema, type Csv } from './csv.js';
import { invalidBundle, tooLarge } from './refusal.js';

const manifestSchema = z.looseObject({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: z.looseObject({ name: z.string().min(1), annotations: z.looseObject({}).nullish() }),
});

export type Manifest = z.output<typeof manifestSchema>;

export interface ParsedBundle {
  csv: Csv;
  /** All but the CSV. */
  objects: Manifest[];
}

/** Kubernetes reads these as YAML 1.1 does: `defaultMode: 0644` is octal, and `yes` is true. */
const KUBERNETES_SCALARS: ScalarTag[] = [
  { tag: 'tag:yaml.org,2002:int', default: true, test: /^[-+]?0[0-7]+$/, resolve: (text): number => parseInt(text, 8) },
  { tag: 'tag:yaml.org,2002:bool', default: true, test: /^([Yy]|[Yy]es|YES|[Oo]n|ON)$/, resolve: (): boolean => true },
  { tag: 'tag:yaml.org,2002:bool', default: true, test: /^([Nn]|[Nn]o|NO|[Oo]ff|OFF)$/, resolve: (): boolean => false },
];
// No longer document could fit a Secret, however deeply it is indented, and parsing one would stall the process.
const DOCUMENTS: DocumentOptions = {
  limit: 8 * MEBIBYTE,
  yaml: { customTags: (usual: Tags): Tags => [...KUBERNETES_SCALARS, ...usual] },
};

export async function parseBundle(files: ReadonlyMap<string, Buffer>): Promise<ParsedBundle> {
  const manifests: Manifest[] = [];
  for (const [path, content] of [...files].sort(([left], [right]) => compareText(left, right))) {
    const isManifest = path.startsWith('manifests/');
    if (!isManifest && !/\.(json|ya?ml)$/.test(path)) continue;
    try {
      for await (const { value, line } of readDocuments([content], DOCUMENTS)) {
        if (!isManifest) continue;
        for (const item of itemsOf(value)) manifests.push(parsePart(`${path}, line ${line}`, manifestSchema, item));
      }
    } catch (error) {
      if (!(error instanceof MalformedDocument)) throw error;
      throw (error instanceof OversizedDocument ? tooLarge : invalidBundle)(`${path}, ${error.message}`);
    }
  }
  const csvs = manifests.filter(({ kind }) => kind === 'ClusterServiceVersion');
  if (csvs.length !== 1) throw invalidBundle(`it must have one ClusterServiceVersion, and has ${csvs.length}`);
  return {
    csv: parsePart('the ClusterServiceVersion', csvSchema, csvs[0]),
    objects: manifests.filter((manifest) => manifest !== csvs[0]),
  };
}

export function isCrd({ apiVersion, kind }: Manifest): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion.startsWith('apiextensions.k8s.io/');
}

export function parsePart<T>(where: string, schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${z.core.toDotPath(path) || 'the document'}: ${message}`);
  throw invalidBundle(`${where}: ${problems.join('; ')}`);
}

function itemsOf(value: unknown): unknown[] {
  const isList = isJsonObject(value) && typeof value.kind === 'string' && value.kind.endsWith('List');
  return isList && Array.isArray(value.items) ? value.items : [value];
}
