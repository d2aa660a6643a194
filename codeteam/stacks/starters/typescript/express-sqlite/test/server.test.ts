import assert from 'node:assert/strict';
import { once } from 'node:events';
import { AddressInfo } from 'node:net';
import { test } from 'node:test';

process.env.DB_FILE = ':memory:';
const { app } = require('../src/server');

test('a buoy is created, read and deleted', async (t) => {
  const server = app.listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const send = (method: string, path: string, body?: object) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    });

  const created = await send('POST', '/buoys', { name: 'North', depth: 12 });
  assert.equal(created.status, 201);
  const { id } = (await created.json()) as { id: number };
  assert.deepEqual(await (await send('GET', `/buoys/${id}`)).json(), { id, name: 'North', depth: 12 });
  assert.equal((await send('POST', '/buoys', { depth: 12 })).status, 400);
  assert.equal((await send('DELETE', `/buoys/${id}`)).status, 204);
  assert.equal((await send('GET', `/buoys/${id}`)).status, 404);
});
