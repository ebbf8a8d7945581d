import { crdOf } from '@telltale/testing';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { Notice } from '../src/notice.js';

it('has the declared CRD in crd.yaml, which `npm run crd` writes', async () => {
  const text = stringify(crdOf(Notice), { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  await expect(text).toMatchFileSnapshot('../crd.yaml');
});
