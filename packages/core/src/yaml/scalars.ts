// What a value without quotes means. Times always stay text, as in JSON.
import * as jsYaml from 'js-yaml';

/**
 * - `kubectl`: YAML 1.1 as Kubernetes has it, so `yes` is true and `0644` is octal.
 * - `yaml-1.2`: only `true` and `false` are booleans, and `0644` is 644.
 * - `text`: all but null is text, so the channel `3.20` keeps its name.
 */
export type Scalars = 'kubectl' | 'yaml-1.2' | 'text';

interface Dialect {
  booleans: RegExp;
  /** Undefined if the text is no number. */
  toNumber: (text: string) => number | bigint | undefined;
}

const { types } = jsYaml as unknown as { types: Record<'null' | 'merge', jsYaml.Type> };
const TAG = 'tag:yaml.org,2002:';
const TRUE = /^(y|yes|on|true)$/i;
const NUMBER_STARTS = '-+.0123456789';
const LONGEST_BOOLEAN = 'false'.length;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const GO_INTEGER = /^([-+]?)(?:0([0-7]+)|(0|[1-9]\d*|0x[\da-f]+|0o[0-7]+|0b[01]+))$/i;
/** More digits than a 64-bit integer has in any base. */
const LONGEST_INTEGER = 70;

const DIALECTS: Readonly<Record<Exclude<Scalars, 'text'>, Dialect>> = {
  kubectl: {
    booleans: /^([yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF|[tT]rue|TRUE|[fF]alse|FALSE)$/,
    toNumber: (text) => goInteger(text.replaceAll('_', '')) ?? float(text.replaceAll('_', '')),
  },
  'yaml-1.2': {
    booleans: /^([tT]rue|TRUE|[fF]alse|FALSE)$/,
    toNumber: (text) => (/^(0x[\da-fA-F]+|0o[0-7]+)$/.test(text) ? Number(text) : float(text)),
  },
};

function goInteger(text: string): bigint | undefined {
  const [, sign, octal, other] = (text.length <= LONGEST_INTEGER && GO_INTEGER.exec(text)) || [];
  if (sign === undefined) return undefined;
  const value = BigInt(other ?? `0o${octal ?? ''}`) * (sign === '-' ? -1n : 1n);
  return value >= -(2n ** 63n) && value < 2n ** 64n ? value : undefined;
}

function float(text: string): number | undefined {
  return FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** The parser tries each implicit type on every key and value, so most texts must be refused at a glance. */
function typedScalars({ booleans, toNumber }: Dialect, exactIntegers: boolean): jsYaml.SchemaDefinition {
  const number: jsYaml.TypeConstructorOptions = {
    kind: 'scalar',
    resolve: (text: string | null) =>
      text !== null && NUMBER_STARTS.includes(text.charAt(0)) && toNumber(text) !== undefined,
    construct(text: string): unknown {
      const value = toNumber(text);
      return exactIntegers && !Number.isSafeInteger(Number(value)) ? value : Number(value);
    },
  };
  const boolean: jsYaml.TypeConstructorOptions = {
    kind: 'scalar',
    resolve: (text: string | null) => text !== null && text.length <= LONGEST_BOOLEAN && booleans.test(text),
    construct: (text: string) => TRUE.test(text),
  };
  return {
    implicit: [new jsYaml.Type(`${TAG}bool`, boolean), new jsYaml.Type(`${TAG}float`, number)],
    explicit: [new jsYaml.Type(`${TAG}int`, number)],
  };
}

const BINARY = new jsYaml.Type(`${TAG}binary`, {
  kind: 'scalar',
  construct: (text: string | null): string => Buffer.from(text ?? '', 'base64').toString(),
});

/** Types that take every tag which starts with `prefix`, and leave the value as it is. */
function ignoredTags(prefix: string): jsYaml.Type[] {
  return (['scalar', 'sequence', 'mapping'] as const).map(
    (kind) => new jsYaml.Type(prefix, { kind, multi: true, construct: (value: unknown): unknown => value ?? '' }),
  );
}

const schemas = new Map<string, jsYaml.Schema>();

export function schemaFor(scalars: Scalars, exactIntegers: boolean, ignoresTags: boolean): jsYaml.Schema {
  const key = [scalars, exactIntegers, ignoresTags].join();
  const schema =
    schemas.get(key) ??
    jsYaml.FAILSAFE_SCHEMA.extend({
      implicit: [types.null, types.merge],
      explicit: [BINARY, ...ignoredTags(ignoresTags ? '' : `${TAG}timestamp`)],
    }).extend(scalars === 'text' ? [] : typedScalars(DIALECTS[scalars], exactIntegers));
  schemas.set(key, schema);
  return schema;
}
