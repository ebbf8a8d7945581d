import { readFileSync } from 'node:fs';
import { ConfigurationError, messageOf, z, type JsonObject } from '@telltale/core';
import { describeIssues } from '@telltale/core/host';
import { LineCounter, parseAllDocuments } from 'yaml';

export interface ConfigurationFile {
  /** Each provider's section, not yet checked. */
  providers: JsonObject;
}

const fileSchema = z.strictObject(
  { providers: z.record(z.string(), z.unknown(), 'expected a map from provider names to their settings').nullish() },
  'expected a map with the key "providers"',
);

/** Reads YAML or JSON. Errors name the file and the line, but never quote it, as a setting may hold a credential. */
export function readConfigurationFile(path: string): ConfigurationFile {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ConfigurationError(
      `The configuration file ${path} cannot be read (${code === 'ENOENT' ? 'it does not exist' : String(code)})`,
    );
  }
  return parseConfiguration(new TextDecoder().decode(bytes), path);
}

export function parseConfiguration(text: string, source: string): ConfigurationFile {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, merge: true });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw new ConfigurationError(`${source}, line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);

  let contents: unknown[];
  try {
    contents = documents.map((document) => document.toJS() as unknown).filter((content) => content !== null);
  } catch (thrown) {
    throw new ConfigurationError(`${source}: ${messageOf(thrown)}`);
  }
  if (contents.length > 1)
    throw new ConfigurationError(`${source} holds ${contents.length} YAML documents; join them into one`);
  const parsed = fileSchema.safeParse(contents[0] ?? {});
  if (!parsed.success)
    throw new ConfigurationError(`${source}: ${describeIssues(parsed.error, '', ['providers']).replace(/^: /, '')}`);
  return { providers: parsed.data.providers ?? {} };
}
