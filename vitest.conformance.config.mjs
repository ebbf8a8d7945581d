// `npm run conformance`: the providers' full runs of the conformance kit, which take too long for `npm test`.
import { defineConfig } from 'vitest/config';
import { base } from './vitest.config.mjs';

export default defineConfig({
  ...base,
  test: { ...base.test, include: ['{packages,examples}/*/test/**/*.conformance.ts'], testTimeout: 30 * 60_000 },
});
