// This runs before anything is installed, and must load on an old Node in order to say that it is too old.
// package.json calls these scripts with `exec`: without it, a signal sent to npm ends only the shell in between.
import { spawn } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** @type {NodeJS.Signals[]} */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * @param {string} message
 * @param {number} code
 * @returns {never}
 */
export function fail(message, code = 1) {
  console.error(message);
  process.exit(code);
}

/**
 * Runs a command in the root, and ends this process if it fails. A quiet one's output is shown only then.
 * @param {string} command
 * @param {string[]} args
 * @param {{ failure: string, quiet: boolean }} options
 * @returns {Promise<void>}
 */
export function run(command, args, { failure, quiet }) {
  const child = spawn(command, args, {
    cwd: root,
    env: { ...process.env, TURBO_TELEMETRY_DISABLED: '1' },
    stdio: quiet ? ['ignore', 'pipe', 'pipe'] : ['ignore', 'inherit', 'inherit'],
  });
  /** @type {Buffer[]} */
  const output = [];
  for (const stream of [child.stdout, child.stderr]) {
    if (stream) stream.on('data', (/** @type {Buffer} */ chunk) => output.push(chunk));
  }

  /** @type {NodeJS.Signals | undefined} */
  let interruption;
  /** @type {(signal: NodeJS.Signals) => void} */
  const passOn = (signal) => {
    interruption = signal;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);

  return new Promise((resolve) => {
    child.on('error', (error) => fail(`Cannot run ${command}: ${error.message}`));
    child.on('close', (code) => {
      for (const signal of SIGNALS) process.off(signal, passOn);
      if (interruption) process.exit(128 + constants.signals[interruption]);
      if (code === 0) resolve();
      // Exiting at once would cut a long report short on a pipe.
      else process.stderr.write(Buffer.concat(output), () => fail(failure));
    });
  });
}

/**
 * Installs the dependencies if they are missing or stale.
 * @returns {Promise<void>}
 */
export async function install() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    fail(
      `Telltale needs Node 20.19 or later, and this is ${process.versions.node}. Install a newer one from https://nodejs.org.`,
      2,
    );
  }

  // npm writes this file last, so an interrupted installation lacks it.
  const receipt = join(root, 'node_modules', '.package-lock.json');
  if (existsSync(receipt) && statSync(receipt).mtimeMs >= statSync(join(root, 'package-lock.json')).mtimeMs) return;

  console.error('Installing dependencies...');
  // The linter's range of engines skips some releases of Node, which is no reason to refuse them here.
  await run('npm', ['ci', '--include=dev', '--engine-strict=false', '--loglevel=error'], {
    failure: 'Installing the dependencies failed. Fix what npm reports above, and try again.',
    quiet: true,
  });
}

/**
 * Installs, and builds what has changed.
 * @param {{ quiet?: boolean, turboArgs?: string[] }} options
 * @returns {Promise<void>}
 */
export async function build({ quiet = true, turboArgs = [] } = {}) {
  await install();
  // A build with nothing to do ends before this.
  const notice = setTimeout(() => {
    if (quiet) console.error('Building...');
  }, 2000);
  await run(join(root, 'node_modules', '.bin', 'turbo'), ['run', 'build', ...turboArgs], {
    failure: 'The build failed. Fix what is reported above, and try again.',
    quiet,
  });
  clearTimeout(notice);
}

/**
 * Lets a script take over this process, so that signals, the terminal and the exit code are its own.
 * @param {string} script Relative to the root.
 * @param {string[]} args
 * @param {string} directory
 * @returns {Promise<void>}
 */
export async function become(script, args, directory) {
  const path = join(root, script);
  process.chdir(directory);
  process.argv = [process.execPath, path, ...args];
  await import(pathToFileURL(path).href);
}
