// Reads files that people write by hand. They may hold credentials, so no error quotes them.
import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { ConfigurationError } from '@telltale/core';
import { LineCounter, parseAllDocuments, visit, type Document, type ErrorCode } from 'yaml';

/** The parser's own messages may hold a piece of the line. */
const MISTAKES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts an escape; use single quotes for a Windows path',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'a value that starts with this character needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'the next line is indented too far, or a value with ": " in it needs quotes',
  DUPLICATE_KEY: 'this key is given twice',
  MISSING_CHAR: 'a closing quote, a colon or a comma is missing, or the indentation is wrong',
  MULTILINE_IMPLICIT_KEY: 'a key needs a colon and a space after it',
  TAB_AS_INDENT: 'indent with spaces, not tabs',
  TAG_RESOLVE_FAILED: 'a value that starts with ! needs quotes',
};
/** What pasting leaves on a line. The parser blames something else for these. */
const PASTED: readonly [RegExp, string][] = [
  [/\u00A0/, 'replace the non-breaking space with a plain one'],
  [/^\s*```/, 'remove the Markdown fence'],
  [/^\s*\/\//, 'a comment starts with #, not //'],
];
const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

/** `title` starts each error, as in "The kubeconfig /a/b". */
export function readBytes(path: string, title: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    throw new ConfigurationError(`${title} cannot be read (${FILE_PROBLEMS[code] ?? code})`);
  }
}

/** Takes UTF-8, and UTF-16 with a byte order mark, as PowerShell writes it. */
export function readTextFile(path: string, title: string): string {
  const text = legacyHookDecode(readBytes(path, title));
  const badLine = text.split('\n').findIndex((line) => line.includes('\0') || line.includes('\uFFFD'));
  if (badLine === -1) return text;
  throw new ConfigurationError(`${title} is not UTF-8 text at line ${badLine + 1}. Save it as UTF-8.`);
}

/** The one YAML or JSON document in `text`; undefined if there is none. */
export function parseYaml(text: string, title: string): unknown {
  const lines = text.split(/\r\n?|\n/);
  const lineCounter = new LineCounter();
  const refuse = (offset: number, mistake: string = 'check the quotes and the indentation'): never => {
    const { line } = lineCounter.linePos(offset);
    const pasted = PASTED.find(([pattern]) => pattern.test(lines[line - 1] ?? ''));
    throw new ConfigurationError(`${title} is not valid YAML at line ${line}: ${pasted?.[1] ?? mistake}`);
  };
  const toValue = (document: Document.Parsed): unknown => {
    // The parser only warns of an unknown tag, and drops it from the value.
    const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
    if (error) refuse(error.pos[0], MISTAKES[error.code]);
    visit(document, {
      Alias(_key, alias): void {
        if (!alias.resolve(document)) refuse(alias.range?.[0] ?? 0, 'a value that starts with * needs quotes');
      },
    });
    try {
      return document.toJS();
    } catch {
      throw new ConfigurationError(`${title} has too many aliases, or merges what is not a map`);
    }
  };
  const options = { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' } as const;
  const values = parseAllDocuments(lines.join('\n'), options)
    .map(toValue)
    .filter((value) => value !== null);
  if (values.length > 1)
    throw new ConfigurationError(`${title} holds ${values.length} YAML documents; join them into one`);
  return values[0];
}
