import { expect, it } from 'vitest';
import { apiServerOf } from '../../src/ports/api-server.js';

const versionFrom = (answer: object) => apiServerOf({ call: async () => answer }).version(new AbortController().signal);

it('reads the version of a managed cluster, which has a suffix', async () => {
  expect(await versionFrom({ major: '1', minor: '28+', gitVersion: 'v1.28.3-eks' })).toEqual({ major: 1, minor: 28 });
});

it('takes an answer without numbers for a transient error, not for an old cluster', async () => {
  await expect(versionFrom({ major: '', minor: '' })).rejects.toMatchObject({ kind: 'transient' });
});
