import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Plain JavaScript, in a folder from which no copy of core can be found. */
export const lamps = (name = 'lamps') => `
import { SyncError, controller, provider, resource, settings, z } from '@telltale/core';
class Settings extends settings({ watts: z.number().default(40) }) {}
const Lamp = resource('example.com/v1', 'Lamp', {
  suppliesCrd: true,
  spec: z.object({ bulb: z.boolean() }),
  conditions: { Ready: { True: { Lit: 'It shines.' }, False: { NoBulb: 'It has no bulb.' } } },
});
const lamps = controller(Lamp, {
  needs: { settings: Settings },
  sync({ object, conditions }, { settings }) {
    if (object.spec.bulb) return conditions.Ready.setTrue('Lit', settings.watts + ' watts');
    conditions.Ready.setFalse('NoBulb');
    throw SyncError.terminal('NoBulb', 'Fit a bulb.');
  },
});
export default provider({ name: '${name}', settings: Settings, controllers: { lamps } });
`;

export function writePackage(folder: string, name: string, source: string, manifest: object = {}) {
  mkdirSync(folder, { recursive: true });
  const usual = { name, version: '2.3.4', type: 'module', exports: { import: './entry.js' } };
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...usual, ...manifest }));
  writeFileSync(join(folder, 'entry.js'), source);
}
