import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { parameterFor, parseMetadata } from '../src/agent/metadata.js';
import { withRealAgents } from './fixtures.js';

/** For this action an agent prints and exits before it contacts anything. */
async function metadataOf(program: string): Promise<string> {
  const running = promisify(execFile)(program);
  running.child.stdin!.end('action=metadata\n');
  return (await running).stdout;
}

/** Reads the XML with a pattern, so that the parser under test is not its own judge. */
function checkNames(program: string, xml: string) {
  const metadata = parseMetadata(xml)!;
  const declared = [
    ...xml.matchAll(/<parameter name="([^"]+)"([^>]*)>\s*<getopt mixed="([^"]*)"[^>]*>\s*<content type="(\w+)"/g),
  ];
  expect(declared.length, program).toBe(xml.split('<parameter ').length - 1);
  expect(parameterFor(metadata, '--action')?.name, program).toBe('action');
  for (const [, name, , mixed, type] of declared) {
    const current = declared.find((other) => other[3] === mixed && !other[2]!.includes('deprecated="1"'))![1];
    for (const key of [name!, `--${name!.replaceAll('_', '-')}`, ...mixed!.split('=')[0]!.split(', ')]) {
      expect(parameterFor(metadata, key), `${program} ${key}`).toMatchObject({
        name: current,
        isFlag: type === 'boolean',
      });
    }
  }
}

withRealAgents(
  "every parameter of every agent in Debian's package resolves, by name and by command-line form",
  async () => {
    // The package's own list, since other programs called fence_… are no agents. The manual one takes no stdin.
    const files = execFileSync('dpkg', ['-L', 'fence-agents'], { encoding: 'utf8' }).split('\n');
    const programs = files.filter((file) => /^\/usr\/sbin\/fence_(?!ack_manual$)/.test(file));
    expect(programs.length).toBeGreaterThanOrEqual(83);
    const work = async () => {
      for (let program; (program = programs.pop());) checkNames(program, await metadataOf(program));
    };
    await Promise.all([work(), work(), work()]);
  },
  300_000,
);
