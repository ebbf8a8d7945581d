// npm's `prepare`. It builds for `npm pack` and for an installation from git or from this folder.
import { realpathSync } from 'node:fs';
import { build, root, run } from './bootstrap.mjs';

const { env } = process;

/** @returns {boolean} */
function onlyInstallsDependencies() {
  const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
  const isHere = realpathSync(env.npm_config_local_prefix ?? root) === realpathSync(root);
  return isHere && !isGlobal && /^(ci|install)/.test(env.npm_command ?? '');
}

if (!onlyInstallsDependencies()) {
  // npm hands its flags down. With these, the build's own `npm ci` would install elsewhere, or nothing.
  const handedDown = /^npm_config_(global|prefix|global_prefix|local_prefix|location|install_links|dry_run)$/i;
  for (const name of Object.keys(env)) if (handedDown.test(name)) Reflect.deleteProperty(env, name);
  // The bundle takes the providers from their sources, so only the SDK has to be compiled.
  await build({ turboArgs: ['--filter=@telltale/testing'] });
  await run('npm', ['run', 'build', '--workspace=apps/telltale'], { failure: 'The build failed.', quiet: true });
}
