// `npm run build [-- <arguments for turbo>]`.
import { build } from './bootstrap.mjs';

void build({ quiet: false, turboArgs: process.argv.slice(2) });
