import { provider, type Provider } from '@telltale/core';
import manifest from '../package.json' with { type: 'json' };
import { Catalogs } from './catalog/catalogs.js';
import { CatalogCheck } from './catalog/check.js';
import { extensionController } from './controller/index.js';
import { Settings } from './settings.js';

const extensions: Provider = provider({
  name: 'extensions',
  version: manifest.version,
  description: 'Installs and upgrades cluster extensions from OLM file-based catalogs, through kapp-controller.',
  settings: Settings,
  services: [Catalogs, CatalogCheck],
  controllers: { extension: extensionController },
});

export default extensions;
