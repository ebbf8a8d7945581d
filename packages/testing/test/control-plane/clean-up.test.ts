import { build } from 'esbuild';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../../src/index.js';
import { temporaryFolder } from './helpers.js';

/** Runs `main`, which returns a folder, bundled as the binary is. The process throws once it is sent input. */
async function startBundled(imports, main) {
  const outfile = join(temporaryFolder(), 'bundle.cjs');
  const { metafile } = await build({
    stdin: {
      resolveDir: join(import.meta.dirname, '../../src'),
      contents: `${imports}
        process.execPath = '/not/node';
        process.stdin.on('data', () => { throw new Error('crash'); });
        (async () => { ${main} })().then(console.log);`,
    },
    outfile,
    bundle: true,
    platform: 'node',
    conditions: ['telltale-source'],
    metafile: true,
    logLevel: 'error',
  });
  expect(Object.keys(metafile.inputs).filter((input) => /node_modules\/@?vitest/.test(input))).toEqual([]);

  const child = spawn(process.execPath, [outfile], { detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [directory] = await once(createInterface(child.stdout), 'line');
  const processes = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(directory));
  const expectNothingLeft = () => eventually(() => expect([existsSync(directory), processes()]).toEqual([false, []]));
  return { child, processes, expectNothingLeft };
}

test('a control plane does not outlive a SIGKILL', { timeout: 180_000 }, async () => {
  const { child, processes, expectNothingLeft } = await startBundled(
    `import { startControlPlane } from './index.js';`,
    'return (await startControlPlane()).directory;',
  );
  expect(processes().join('\n')).toMatch(/etcd --name/);
  expect(processes().join('\n')).toMatch(/kube-apiserver --etcd-servers/);
  child.kill('SIGKILL');
  await expectNothingLeft();
});

test.each([
  ['Ctrl-C', (child) => process.kill(-child.pid, 'SIGINT')],
  ['a SIGKILL of the whole process group', (child) => process.kill(-child.pid, 'SIGKILL')],
  ['an exception', (child) => child.stdin.write('\n')],
])('a stubborn program, its children and its folder do not outlive %s', async (_how, end) => {
  const { child, processes, expectNothingLeft } = await startBundled(
    `import { Sandbox } from './control-plane/sandbox.js';`,
    `const sandbox = await Sandbox.open(${JSON.stringify(join(temporaryFolder(), 'with space '))});
     const stubborn = 'trap "" INT TERM; for n in $(seq 600); do mkdir -p "$0/data"; sleep 0.1; done & wait';
     sandbox.start('sh', ['-c', stubborn, sandbox.directory], process.env);
     return sandbox.directory;`,
  );
  await eventually(() => processes().some((line) => line.startsWith('sh -c trap')));
  end(child);
  await expectNothingLeft();
});
