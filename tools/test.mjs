// `npm test [-- <arguments for vitest>]`. Tests run on the sources, but some run the binary, so it bundles that first.
// vitest.config.mjs provides the control plane and hides the user's cluster.
import { become, install, root, run } from './bootstrap.mjs';

void install()
  .then(() => run('npm', ['run', 'bundle'], { failure: 'The build failed. Fix what is reported above.', quiet: true }))
  .then(() => become('node_modules/vitest/vitest.mjs', ['run', ...process.argv.slice(2)], root));
