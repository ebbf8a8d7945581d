import { once } from 'node:events';
import { createServer } from 'node:http';
import { conditionMatchers, crdsOf, eventually, startProvider } from '@telltale/testing';
import { expect, it, onTestFinished } from 'vitest';
import { borrowControlPlane } from '../../../tools/test/borrowed-control-plane.js';
import backups from '../../core/test/fixtures/backups.js';

expect.extend(conditionMatchers);

it('runs the smallest provider: it waits for its job, times it out, and asks the archive', async () => {
  const plane = await borrowControlPlane({ crds: crdsOf(backups) });
  onTestFinished(() => plane.stop());
  const archive = createServer((_request, response) => response.end('stored'));
  await once(archive.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void archive.close());
  const archiveUrl = `http://127.0.0.1:${(archive.address() as any).port}`;
  const running = await startProvider(plane, backups, { settings: { archiveUrl } });
  onTestFinished(() => running.stop());

  const { client } = plane;
  const metadata = { name: 'nightly', namespace: await plane.createNamespace() };
  const backup = await client.create({
    apiVersion: 'example.com/v1',
    kind: 'Backup',
    metadata,
    spec: { jobName: 'nightly' },
  });
  const shows = (type, expected) =>
    eventually(async () => expect(await client.get(backup)).toHaveCondition(type, expected));
  await shows('Ready', { status: 'Unknown', message: /Job .*nightly does not exist/ });

  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'dump', image: 'dump' }] } };
  const job = await client.create({ apiVersion: 'batch/v1', kind: 'Job', metadata, spec: { template } });
  await shows('Ready', { status: 'False', reason: 'Running' });

  await client.patch(backup, { metadata: { annotations: { 'example.com/job-timeout': '2s' } } });
  await shows('Ready', { status: 'False', reason: 'TimedOut' });
  expect(await client.get(job)).toMatchObject({ spec: { suspend: true } });

  const now = new Date().toISOString();
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True', reason: 'Done' }));
  await client.patchStatus(job, { startTime: now, completionTime: now, conditions });
  await shows('Ready', { status: 'True', reason: 'Archived' });
  expect(running.logs.filter(({ level }) => level === 'error')).toEqual([]);
});
