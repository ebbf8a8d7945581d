import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000,
    // The first run may have to fetch etcd and kube-apiserver.
    hookTimeout: 600_000,
  },
});
