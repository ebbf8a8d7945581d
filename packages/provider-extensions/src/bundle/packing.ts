// Rendered objects reach kapp-controller in Secrets: a bundle may hold Secrets itself, and may outgrow one App.
import type { Manifest } from './manifests.js';
import { generatedName, hashOf } from './names.js';
import { invalidBundle, tooLarge } from './refusal.js';

const SECRET_LIMIT = 1_000_000;
/** The files are read as YAML, which forbids these or takes them for line breaks. */
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

export interface PackedSecret {
  name: string;
  /** Compact JSON, under keys that are unique across all Secrets of the bundle. */
  files: Map<string, string>;
}

export function pack(objects: readonly Manifest[], extension: { name: string; uid: string }): PackedSecret[] {
  let files = new Map<string, string>();
  const groups = [files];
  let used = 0;
  for (const [position, object] of objects.entries()) {
    const title = `${object.kind}-${object.metadata.name}`.toLowerCase().replace(/[^a-z0-9]+/g, '-');
    const key = `${String(position).padStart(4, '0')}-${title.slice(0, 100)}.yaml`;
    const json = toJson(object);
    const size = key.length + Buffer.byteLength(json);
    if (size > SECRET_LIMIT) {
      throw tooLarge(`${object.kind} ${object.metadata.name} takes ${size} bytes, and a Secret holds ${SECRET_LIMIT}`);
    }
    if (used + size > SECRET_LIMIT) {
      files = new Map();
      groups.push(files);
      used = 0;
    }
    files.set(key, json);
    used += size;
  }
  return groups.map((group) => ({
    name: generatedName(extension.name, hashOf([extension.uid, ...[...group].flat()], 20)),
    files: group,
  }));
}

function toJson(object: Manifest): string {
  try {
    const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return JSON.stringify(object).replace(UNSAFE_IN_YAML, escape);
  } catch {
    throw invalidBundle(`${object.kind} ${object.metadata.name} contains itself or is nested too deeply`);
  }
}
