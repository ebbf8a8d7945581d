import { ConfigurationError, messageOf } from '@telltale/core';
import { Command, CommanderError, Option } from 'commander';
import type { CreateProviderOptions } from './commands/create-provider.js';
import type { DemoOptions } from './commands/demo.js';
import type { ExplainOptions } from './commands/explain.js';
import type { ProvidersOptions } from './commands/providers.js';
import { addManifestsOptions, type ManifestsOptions } from './deployment/options.js';
import { addExplainOptions } from './explain/options.js';
import { addProviderOptions, addRunOptions, appendList, type RunOptions } from './options.js';
import { VERSION_TEXT } from './packages.js';

/** Each command is imported when it runs, so that none pays for another's code. */
function defineCommands(program: Command, finish: (code: number) => void): void {
  addRunOptions(program.command('run').description('Run providers on a cluster')).action(
    async (options: RunOptions) => {
      finish(await (await import('./commands/run.js')).run(options));
    },
  );
  addExplainOptions(
    program.command('explain').description('Say why objects are stuck, on a cluster or in files'),
  ).action(async (kind: string | undefined, name: string | undefined, options: ExplainOptions) => {
    finish(await (await import('./commands/explain.js')).explain(kind, name, options));
  });
  addProviderOptions(program.command('providers'))
    .description('List the providers with their conditions, timeouts and settings')
    .addOption(new Option('-o, --output <format>').choices(['text', 'json']).default('text'))
    .action(async (options: ProvidersOptions) => {
      finish(await (await import('./commands/providers.js')).providers(options));
    });
  program
    .command('demo')
    .description('Run the providers through their stories on a local control plane')
    .option('--keep', 'stay up afterwards, and print a KUBECONFIG line')
    .option('--providers <names>', 'only the stories of these, separated by commas', appendList)
    .action(async (options: DemoOptions) => {
      finish(await (await import('./commands/demo.js')).demo(options));
    });
  addRunOptions(program.command('check').description('Say whether run would work here, changing nothing')).action(
    async (options: RunOptions) => {
      finish(await (await import('./commands/check.js')).check(options));
    },
  );
  addManifestsOptions(program.command('manifests').description('Print what deploys providers')).action(
    async (options: ManifestsOptions) => {
      finish(await (await import('./commands/manifests.js')).manifests(options));
    },
  );
  program
    .command('create-provider')
    .description('Write a working provider package with tests')
    .argument('<dir>', 'a new or empty folder')
    .option('--name <name>', "the provider's name; by default it follows from the folder's")
    .action(async (directory: string, options: CreateProviderOptions) => {
      finish((await import('./commands/create-provider.js')).createProvider(directory, options));
    });
}

/** Resolves to the exit code: 0 done, 1 failed while running, 2 bad usage, configuration or input. */
export async function runCommandLine(args: readonly string[]): Promise<number> {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  let exitCode = 0;
  const program = new Command('telltale')
    .description('Kubernetes controllers whose status never lies and whose resources never hang in silence.')
    .version(VERSION_TEXT, '--version', 'print the version of each package in this binary')
    .configureOutput({
      // The value of a flag that does not exist here, such as --token, may be a secret.
      outputError: (text, write): void => {
        write(text.replace(/(unknown option '[^=']+)=.*'/s, "$1'"));
      },
    })
    .exitOverride();
  defineCommands(program, (code) => (exitCode = code));
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    process.stderr.write(`error: ${messageOf(error)}\n`);
    return error instanceof ConfigurationError ? 2 : 1;
  }
}
