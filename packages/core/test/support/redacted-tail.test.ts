import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { RedactedTail } from '../../src/support/redacted-tail.js';
import { Redactor } from '../../src/support/redactor.js';

function tailOf(length: number, values: string[], chunks: string[], cutShort = false) {
  const secrets = new Redactor();
  secrets.add(...values);
  const tail = new RedactedTail(length, secrets);
  for (const chunk of chunks) tail.add(chunk);
  return tail.read({ cutShort });
}

describe('RedactedTail', () => {
  it('keeps the end', () => {
    expect(tailOf(4, [], ['abc', 'def'])).toBe('cdef');
    expect(tailOf(4, ['a long secret'], ['abc', 'def'])).toBe('cdef');
  });

  it('masks a value that straddles the cut or two chunks', () => {
    expect(tailOf(8, ['hunter2'], ['login hun', 'ter2 fails'])).toBe('*** fails');
  });

  it('masks the beginning of a value only if the writer was stopped', () => {
    expect(tailOf(99, ['hunter2'], ['login hunt'], true)).toBe('login ***');
    expect(tailOf(99, ['hunter2'], ['login hunt'])).toBe('login hunt');
  });

  it('leaves no character of any secret, wherever the text is cut and split', () => {
    // Secrets and the text around them share no character, so any piece that survives shows.
    const secret = fc.stringMatching(/^[A-C]{1,30}$/);
    const lines = fc.array(fc.record({ before: fc.stringMatching(/^[a-c ]{0,20}$/), secret }), { minLength: 1 });
    const property = fc.property(lines, fc.integer({ min: 1, max: 60 }), fc.nat(20), (parts, length, size) => {
      const text = parts.map(({ before, secret }) => before + secret).join('');
      const chunks = text.match(new RegExp(`.{1,${size + 1}}`, 'g'))!;
      const values = parts.map(({ secret }) => secret);
      expect(tailOf(length, values, chunks)).toMatch(/^[a-c *]+$/);
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });
});
