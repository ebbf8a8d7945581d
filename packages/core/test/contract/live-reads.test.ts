import { describe, expect, it } from 'vitest';
import { Pod, Secret, live } from '../../src/index.js';

describe('live', () => {
  it('reads by name only, unless verbs are given', () => {
    expect(live(Secret).verbs).toEqual(['get']);
    expect(live(Pod, 'list').verbs).toEqual(['list']);
    expect(live(Pod, { verbs: ['get', 'list'] }).verbs).toEqual(['get', 'list']);
  });

  it('names the setting that limits where the right is granted', () => {
    const namespaces = { setting: 'secretNamespaces' };
    expect(live(Secret, { namespaces })).toMatchObject({ source: 'live', verbs: ['get'], namespaces });
    expect(live(Secret).namespaces).toBeUndefined();
  });
});
