import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { listenOnLoopback } from '../../src/control-plane/ports.js';
import { consistently, eventually, startFaultProxy, type FaultProxy } from '../../src/index.js';

let proxy: FaultProxy;
beforeEach(async () => {
  const echo = createServer((socket) => socket.on('error', () => undefined).pipe(socket));
  proxy = await startFaultProxy(await listenOnLoopback(echo));
  onTestFinished(async () => {
    await proxy.stop();
    echo.close();
  });
});

async function open() {
  const accepted = proxy.connections;
  const socket = connect(proxy.port, '127.0.0.1').on('error', () => undefined);
  await eventually(() => proxy.connections > accepted);
  return socket;
}

async function expectEcho(socket) {
  socket.write('ping');
  expect(String(await once(socket, 'data'))).toBe('ping');
}

async function expectSilence(socket) {
  const before = socket.bytesRead;
  socket.resume().write('ping');
  await consistently(() => expect([socket.bytesRead, socket.readyState]).toEqual([before, 'open']), 0.2);
}

test('a black hole silences open connections only', async () => {
  const old = await open();
  await expectEcho(old);
  proxy.blackhole();
  await expectSilence(old);
  await expectEcho(await open());
});

test('a partition silences new connections until it heals, and a reset tells their owners', async () => {
  proxy.partition();
  const during = await open();
  proxy.heal();
  await expectSilence(during);
  await expectEcho(await open());
  proxy.resetConnections();
  expect(await once(during, 'error')).toMatchObject([{ code: 'ECONNRESET' }]);
});
