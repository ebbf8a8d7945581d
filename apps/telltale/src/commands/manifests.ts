import { installationOf, toYaml } from '../deployment/installation.js';
import type { ManifestsOptions } from '../deployment/options.js';
import { pickProviders } from '../pick-providers.js';

export async function manifests(options: ManifestsOptions): Promise<number> {
  const objects = installationOf(await pickProviders(options), options);
  process.stdout.write(objects.map((object) => `---\n${toYaml(object)}`).join(''));
  return 0;
}
