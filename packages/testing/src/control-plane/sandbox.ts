import { spawn, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

// Nothing in this process runs after a SIGKILL, but the kernel still closes its pipes. So two lines of shell wait for
// that. Shell, because a bundle has no script beside it, and in a single executable `process.execPath` is not node.

/** Becomes the program, and leaves a watcher in its process group that ends the group when standard input closes. */
const WATCHDOG = 'exec 4<&0; (read -r _ <&4; kill -s KILL 0) 3>&- & exec "$@" </dev/null 4<&-';
/** Every program holds this one's input open too, so the folder goes only when nothing can still write to it. */
const JANITOR = 'trap "" HUP INT TERM; read -r _; command -p rm -rf -- "$1"';

export interface Program {
  /** Resolves with the exit code, or `null` after a signal. */
  readonly exited: Promise<number | null>;
  isRunning(): boolean;
  /** The last lines of its output. */
  tail(): string;
  stop(): Promise<void>;
}

/** A private folder and the programs that work in it. Neither outlives this process, however that ends. */
export class Sandbox {
  private readonly programs: Program[] = [];
  private closed = false;

  private constructor(
    readonly directory: string,
    private readonly janitor: ChildProcess,
    private readonly removed: Promise<unknown>,
  ) {}

  /** Makes a folder whose path is `prefix` and a random suffix. */
  static async open(prefix: string): Promise<Sandbox> {
    const directory = resolve(prefix + randomBytes(6).toString('hex'));
    const janitor = spawn('/bin/sh', ['-c', JANITOR, 'telltale-janitor', directory], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    await once(janitor, 'spawn');
    const sandbox = new Sandbox(directory, janitor, once(janitor, 'exit'));
    try {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
    } catch (error) {
      await sandbox.close();
      throw error;
    }
    return sandbox;
  }

  /** Writes a file into the folder and returns its path. */
  write(name: string, content: string | Uint8Array): string {
    const path = join(this.directory, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  /** Starts a program. Its output replaces `<its name>.log` in the folder. */
  start(command: string, args: readonly string[], env: NodeJS.ProcessEnv): Program {
    if (this.closed) throw new Error(`Cannot start ${basename(command)}: the control plane has been stopped.`);
    const logFile = join(this.directory, `${basename(command)}.log`);
    const log = openSync(logFile, 'w');
    const child = spawn('/bin/sh', ['-c', WATCHDOG, 'telltale-watchdog', command, ...args], {
      cwd: this.directory,
      env,
      detached: true,
      stdio: ['pipe', log, log, this.janitor.stdin],
    });
    closeSync(log);

    let running = true;
    const exited = new Promise<number | null>((done) => {
      const finish = (code: number | null): void => {
        running = false;
        done(code);
      };
      child.once('exit', finish).once('error', (error) => {
        writeFileSync(logFile, error.message);
        finish(null);
      });
    });
    const program: Program = {
      exited,
      isRunning: () => running,
      tail: () => readFileSync(logFile, 'utf8').trimEnd().split('\n').slice(-8).join('\n'),
      async stop(): Promise<void> {
        child.stdin?.destroy();
        await exited;
      },
    };
    this.programs.push(program);
    return program;
  }

  /** Ends the programs and removes the folder. Safe to call again. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.programs.map((program) => program.stop()));
    this.janitor.stdin?.destroy();
    await this.removed;
  }
}
