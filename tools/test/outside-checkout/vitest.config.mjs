// `npm run test:outside`: slow checks that use Telltale as someone without this checkout does.
import { defineConfig } from 'vitest/config';
import { base } from '../../../vitest.config.mjs';

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['tools/test/outside-checkout/*.check.ts'],
    reporters: ['verbose'],
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
