providers:
  # This folder. `telltale manifests` deploys it under the name of its package.
  ./:
    lifetimeTimeout: 24h
