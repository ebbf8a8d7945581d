// `npm test [-- <arguments for vitest>]`. It builds first, because some tests run the binary.
// vitest.config.mjs provides the control plane and hides the user's cluster.
import { become, build, root } from './bootstrap.mjs';

void build().then(() => become('node_modules/vitest/vitest.mjs', ['run', ...process.argv.slice(2)], root));
