// `npm run soak [-- --minutes N]`: see docs/reliability.md.
import { join } from 'node:path';
import { become, build, root } from './bootstrap.mjs';

const script = '.cache/soak.mjs';

void build().then(async () => {
  const esbuild = await import('esbuild');
  await esbuild.build({
    entryPoints: [join(root, 'tools/soak/main.ts')],
    outfile: join(root, script),
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
  });
  await become(script, process.argv.slice(2), root);
});
