import { isTrue, type Story } from '@telltale/core';
import { checkConformance } from '@telltale/testing/conformance';
import { it } from 'vitest';
import provider from '../src/index.js';
import { Notice } from '../src/notice.js';

const story: Story = {
  title: 'A notice is published',
  async play({ cluster, namespace, until }) {
    const notice = await cluster.create({
      apiVersion: Notice.apiVersion,
      kind: Notice.kind,
      metadata: { name: 'welcome', namespace },
      spec: { text: 'Hello' },
    });
    await until('the notice to be ready', async () => isTrue(await cluster.get(notice), 'Ready'));
  },
};

it('survives crashes, lost replies, a stale cache and missed events', () => checkConformance(provider, story), 600_000);
