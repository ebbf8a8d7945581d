import { expect, test } from 'vitest';
import { consistently, eventually } from '../src/index.js';

test('eventually returns the first value that passes', async () => {
  let calls = 0;
  expect(await eventually(() => ++calls >= 3 && calls)).toBe(3);
});

test('eventually gives up with the failure of the check', async () => {
  await expect(eventually(() => Promise.reject(new Error('still red')), 0.1)).rejects.toThrow('still red');
  await expect(eventually(() => false, 0.1)).rejects.toThrow('returned false');
});

test('consistently fails when a check stops holding', async () => {
  let calls = 0;
  await expect(consistently(() => ++calls < 3, 30)).rejects.toThrow('returned false');
  await expect(consistently(() => true, 0.1)).resolves.toBeUndefined();
});
