import { existsSync } from 'node:fs';
import { it } from 'vitest';
import { parseMetadata } from '../src/agent/metadata.js';

const parameter = (name: string, mixed: string, type = 'string', more = '') =>
  `<parameter name="${name}" ${more}><getopt mixed="${mixed}"/><content type="${type}"/></parameter>`;

export const METADATA_XML = `<?xml version="1.0" ?>
<resource-agent name="fence_test"><parameters>
  ${parameter('action', '-o, --action=[action]')}
  ${parameter('plug', '-n, --plug=[id]')}
  ${parameter('port', '-n, --plug=[id]', 'string', 'deprecated="1"')}
  ${parameter('ipport', '-u, --ipport=[port]', 'integer')}
  ${parameter('username', '-l, --username=[name]')}
  ${parameter('passwd', '-p, --password=[password]', 'string', 'deprecated="1"')}
  ${parameter('password', '-p, --password=[password]', 'string', 'obsoletes="passwd"')}
  ${parameter('password_script', '-S, --password-script=[script]')}
  ${parameter('ssh_path', '--ssh-path=[path]')}
  ${parameter('ssh_options', '--ssh-options=[options]')}
  ${parameter('exec', '-e, --exec=[command]')}
  ${parameter('runonfail', '--runonfail=[command]')}
  ${parameter('api_path', '--api-path=[path]')}
  ${parameter('hexadecimal_kg', '--hexadecimal-kg=[key]')}
  ${parameter('lanplus', '-P, --lanplus', 'boolean')}
  ${parameter('verbose', '-v, --verbose', 'boolean')}
  ${parameter('verbose_level', '--verbose-level', 'integer')}
  ${parameter('help', '-h, --help', 'boolean')}
  ${parameter('version', '-V, --version', 'boolean')}
</parameters></resource-agent>`;

export const metadata = parseMetadata(METADATA_XML)!;

/** A test that needs Debian's package. Without it the test is left out by name, or fails where `CI` is set. */
export function withRealAgents(title: string, test: () => Promise<void>, timeout?: number) {
  const why = `Left out, because Debian's fence-agents is not installed: ${title}`;
  it(title, { timeout }, async ({ skip }) => {
    if (existsSync('/usr/sbin/fence_dummy')) return test();
    if (process.env.CI) throw new Error(`${why}. CI may leave nothing out.`);
    process.stderr.write(`${why}\n`);
    return skip(why);
  });
}
