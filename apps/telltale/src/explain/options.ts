import { parseTimestamp } from '@telltale/core';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { addClusterOptions, addProviderOptions, parseDnsLabel } from '../options.js';

export function addExplainOptions(command: Command): Command {
  command
    .argument('[kind]', 'only this kind, or one object of it: vm, VirtualMachines, vm/web')
    .argument('[name]', 'only the object of this name')
    .option('-n, --namespace <name>', "by default the context's; in files, every one", parseDnsLabel)
    .addOption(new Option('-A, --all-namespaces', 'every namespace').conflicts('namespace'))
    .option('-f, --filename <path>', 'a file, a folder or - to read instead of a cluster; repeatable', append)
    .option('--now <time>', 'judge deadlines at this time; in files, by default their newest', parseTime)
    .addOption(new Option('-o, --output <format>').choices(['text', 'json']).default('text'));
  return addClusterOptions(addProviderOptions(command)).option(
    '--install-namespace <name>',
    'where the deployed configuration is',
    parseDnsLabel,
    'telltale-system',
  );
}

function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parseTime(value: string): number {
  const time = parseTimestamp(value.replace(' ', 'T'));
  if (time === undefined) throw new InvalidArgumentError('Give a time with its zone, such as 2026-03-01T02:15:00Z.');
  return time;
}
