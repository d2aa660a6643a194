const assert = require('node:assert/strict');
const { once } = require('node:events');
const { mkdtempSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { test } = require('node:test');

process.env.DATA_FILE = `${mkdtempSync(`${tmpdir()}/test-`)}/buoys.json`;
const app = require('../server');

test('a buoy is created, read and deleted', async (t) => {
  const server = app.listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const send = (method, path, body) =>
    fetch(`http://127.0.0.1:${server.address().port}${path}`, {
      method,
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    });

  const created = await send('POST', '/buoys', { name: 'North', depth: 12 });
  assert.equal(created.status, 201);
  const { id } = await created.json();
  assert.deepEqual(await (await send('GET', `/buoys/${id}`)).json(), { id, name: 'North', depth: 12 });
  assert.equal((await send('POST', '/buoys', { depth: 12 })).status, 400);
  assert.equal((await send('DELETE', `/buoys/${id}`)).status, 204);
  assert.equal((await send('GET', `/buoys/${id}`)).status, 404);
});
