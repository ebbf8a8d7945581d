import { installationOf, toYaml } from '../deployment/installation.js';
import type { ManifestsOptions } from '../deployment/options.js';
import { pickProviders } from '../pick-providers.js';

export async function manifests(options: ManifestsOptions): Promise<number> {
  const picked = await pickProviders(options);
  for (const { key } of picked.filter((provider) => provider.key.startsWith('.'))) {
    process.stderr.write(
      `warning: In the pod, "${key}" counts from the mounted configuration. Name the provider by its package, or by its absolute path in the image.\n`,
    );
  }
  const objects = installationOf(picked, options);
  process.stdout.write(objects.map((object) => `---\n${toYaml(object)}`).join(''));
  return 0;
}
