import { once } from 'node:events';
import { BUILT_IN_PROVIDERS } from '../built-in-providers.js';
import { placeOf } from '../explain/dump/read-dump.js';
import { asJson } from '../explain/json.js';
import { Progress } from '../explain/progress.js';
import { explainCluster, explainFiles } from '../explain/question.js';
import { asText } from '../explain/text/document.js';
import type { ClusterOptions, ProviderOptions } from '../options.js';
import { pickProviders } from '../pick-providers.js';
import { printable, styleFor } from '../styled-text.js';

export interface ExplainOptions extends ProviderOptions, ClusterOptions {
  namespace?: string;
  allNamespaces?: boolean;
  filename?: string[];
  now?: number;
  output: 'text' | 'json';
  installNamespace: string;
}

const USUAL_WIDTH = 80;
const [NARROWEST, WIDEST] = [50, 110];

export async function explain(
  kind: string | undefined,
  name: string | undefined,
  options: ExplainOptions,
): Promise<number> {
  const { stdin, stdout, stderr } = process;
  const configurations = await pickProviders(options, Object.keys(BUILT_IN_PROVIDERS));
  const progress = new Progress(stderr);
  const question = { ...options, configurations, kind, name, inDetail: options.output === 'text', progress };
  const account = await (options.filename ? explainFiles(question, options.filename, stdin) : explainCluster(question))
    .catch(rethrowPrintable)
    .finally(() => {
      progress.clear();
    });

  for (const { file, line, message } of account.files?.problems ?? []) {
    stderr.write(`warning: ${printable(`${placeOf(file, line)}: ${message}`)}\n`);
  }
  const width = stdout.isTTY ? Math.min(WIDEST, Math.max(NARROWEST, stdout.columns || USUAL_WIDTH)) : USUAL_WIDTH;
  const output = options.output === 'json' ? asJson(account) : asText(account, { width, style: styleFor(stdout) });
  for (const text of output) if (!stdout.write(text)) await once(stdout, 'drain');
  return 0;
}

/** A message may name what a file holds. */
function rethrowPrintable(error: unknown): never {
  if (error instanceof Error) error.message = error.message.split('\n').map(printable).join('\n');
  throw error;
}
