// Bundles the binary from the sources. Dynamic imports become chunks, so that only the code in use is loaded.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS } from './bundle-options.mjs';

const outdir = join(import.meta.dirname, 'dist');

// dist/scaffold stays, since it takes a full build to make.
rmSync(join(outdir, 'chunks'), { recursive: true, force: true });
await build({ ...BUNDLE_OPTIONS, entryPoints: { telltale: 'src/main.ts' }, outdir });
