// `npm start [-- <arguments>]`: sets everything up, then runs the binary. With no arguments, that is the demo.
import { become, build } from './bootstrap.mjs';

const args = process.argv.slice(2);
// npm has moved to the root, but paths in the arguments mean the caller's directory.
const directory = process.env.INIT_CWD || process.cwd();

void build().then(() => become('apps/telltale/dist/telltale.js', args.length > 0 ? args : ['demo'], directory));
