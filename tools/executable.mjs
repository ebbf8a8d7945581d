// `npm run build:executable [-- --providers a,b] [--output FILE]`: the binary as one file that needs no Node.
import { join } from 'node:path';
import { become, build } from './bootstrap.mjs';

// npm has moved to the root, but a path in the arguments means the caller's directory.
const directory = process.env.INIT_CWD || process.cwd();

void build().then(() => become(join('apps', 'telltale', 'executable.mjs'), process.argv.slice(2), directory));
