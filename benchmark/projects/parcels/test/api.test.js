const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');

const { createApp } = require('../app');

const BOX = { recipient: 'Corner Cafe', address: '1 Market Square', weightKg: 2, zone: 'local' };

/** Starts an empty API for one test, and returns a function that calls it. */
async function start(t) {
  const server = createApp().listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  return async (method, path, body) => {
    const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };
}

test('a parcel is registered with its price', async (t) => {
  const api = await start(t);
  const { status, body } = await api('POST', '/parcels', BOX);
  assert.deepEqual([status, body.status, body.priceCents], [201, 'registered', 500]);
});

test('bad input is refused', async (t) => {
  const api = await start(t);
  assert.equal((await api('POST', '/parcels', { ...BOX, address: ' ' })).status, 400);
  assert.equal((await api('POST', '/quotes', { weightKg: '2', zone: 'local' })).status, 400);
  assert.equal((await api('GET', '/parcels?status=lost')).status, 400);
  assert.equal((await api('GET', '/parcels/9')).status, 404);
});

test('the list comes in pages', async (t) => {
  const api = await start(t);
  for (let i = 0; i < 3; i++) {
    await api('POST', '/parcels', BOX);
  }
  const { body } = await api('GET', '/parcels?page=2&perPage=2');
  assert.deepEqual([body.items.map((it) => it.id), body.total], [[3], 3]);
});

test('the list can be narrowed to a zone', async (t) => {
  const api = await start(t);
  await api('POST', '/parcels', BOX);
  await api('POST', '/parcels', { ...BOX, zone: 'national' });
  const { body } = await api('GET', '/parcels?zone=national');
  assert.deepEqual(body.items.map((it) => it.id), [2]);
});

test('scans must come in order, and the last ones freeze the label', async (t) => {
  const api = await start(t);
  await api('POST', '/parcels', BOX);
  assert.equal((await api('POST', '/parcels/1/scans', { status: 'delivered' })).status, 409);
  for (const status of ['in_transit', 'out_for_delivery', 'delivered']) {
    assert.equal((await api('POST', '/parcels/1/scans', { status })).status, 201);
  }
  assert.equal((await api('PATCH', '/parcels/1', { address: '2 Mill Lane' })).status, 409);
});

test('tracking keeps the recipient private', async (t) => {
  const api = await start(t);
  const { code } = (await api('POST', '/parcels', BOX)).body;
  const { body } = await api('GET', `/tracking/${code.toLowerCase()}`);
  assert.deepEqual([body.status, body.finished, body.recipient], ['registered', false, undefined]);
});
