// What a run leaves in the cluster, in a form in which two runs can be compared.
import { createHash } from 'node:crypto';
import { isJsonObject, type RawObject } from '@telltale/core';

/** For each object, as `Kind name`, the value at each path. */
export type EndState = ReadonlyMap<string, ReadonlyMap<string, string>>;

const BOOKKEEPING = new Set(['uid', 'resourceVersion', 'generation', 'managedFields'].map((key) => `.metadata.${key}`));
const ACCIDENTS: readonly [RegExp, string][] = [
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi, '<uuid>'],
  [/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g, '<time>'],
  [/\b127\.0\.0\.1:\d+/g, '<loopback>'],
];
const SHOWN_DIFFERENCES = 8;

export function endStateOf(objects: readonly RawObject[], namespace: string): EndState {
  const plain = (text: string): string => {
    let result = text;
    // By name, so that a reference to an earlier object of that name still differs.
    for (const { kind, metadata } of objects)
      result = result.replaceAll(metadata.uid, `<uid of ${kind} ${metadata.name}>`);
    for (const [pattern, placeholder] of ACCIDENTS) result = result.replace(pattern, placeholder);
    return result.replaceAll(namespace, '<namespace>');
  };
  return new Map(
    objects.map((object) => [
      plain(`${object.kind} ${object.metadata.name}`),
      new Map([...leavesOf(object, object, '')].map(([path, value]) => [plain(path), plain(value)])),
    ]),
  );
}

function* leavesOf(object: RawObject, value: unknown, path: string): Generator<[string, string]> {
  if (BOOKKEEPING.has(path) || value === null) return;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      const key = path.endsWith('.conditions') && isJsonObject(item) ? String(item.type) : index;
      yield* leavesOf(object, item, `${path}[${key}]`);
    }
  } else if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value)) yield* leavesOf(object, item, `${path}.${key}`);
  } else if (path.endsWith('.observedGeneration')) {
    yield [path, value === object.metadata.generation ? '<current>' : '<behind>'];
  } else if (object.kind === 'Secret' && path.startsWith('.data.')) {
    yield [path, `<digest ${createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 8)}>`];
  } else {
    yield [path, JSON.stringify(value)];
  }
}

/** The end state of two undisturbed runs. What differs between those cannot be held against a third. */
export class ExpectedState {
  readonly unstable: readonly string[];
  private readonly expected: ReadonlyMap<string, string>;
  /** Objects that had the same name in both. The others are only counted. */
  private readonly named: ReadonlySet<string>;

  constructor(
    first: EndState,
    second: EndState,
    private readonly ignore: readonly RegExp[],
  ) {
    this.named = new Set([...first.keys()].filter((title) => second.has(title)));
    this.expected = this.flatten(first);
    this.unstable = this.differingPaths(this.flatten(second));
  }

  /** Empty if `state` is the expected one. */
  differences(state: EndState): string[] {
    const actual = this.flatten(state);
    const paths = this.differingPaths(actual).filter((path) => !this.unstable.includes(path));
    const absent = [...this.named].filter((title) => !state.has(title));
    const lines = paths
      .filter((path) => !absent.some((title) => path.startsWith(`${title} `)))
      .map((path) => `${path} is ${actual.get(path) ?? 'absent'}, not ${this.expected.get(path) ?? 'absent'}`);
    const missing = absent.filter((title) => paths.some((path) => path.startsWith(`${title} `)));
    const strangers = [...state.keys()].filter((title) => !this.named.has(title));
    const hint = paths.some((path) => path.startsWith('the number'))
      ? [`They are: ${strangers.join(', ') || 'none'}`]
      : [];
    return [...missing.map((title) => `${title} is missing`), ...lines.slice(0, SHOWN_DIFFERENCES), ...hint];
  }

  private differingPaths(actual: ReadonlyMap<string, string>): string[] {
    return [...new Set([...this.expected.keys(), ...actual.keys()])].filter(
      (path) =>
        this.expected.get(path) !== actual.get(path) && !this.ignore.some((pattern) => path.search(pattern) >= 0),
    );
  }

  private flatten(state: EndState): Map<string, string> {
    const flat = new Map<string, string>();
    for (const [title, fields] of state) {
      if (this.named.has(title)) {
        for (const [path, value] of fields) flat.set(`${title} ${path}`, value);
      } else {
        const path = `the number of other ${title.slice(0, title.indexOf(' '))} objects`;
        flat.set(path, String(Number(flat.get(path) ?? 0) + 1));
      }
    }
    return flat;
  }
}
