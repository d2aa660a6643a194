const assert = require('node:assert/strict');
const { test } = require('node:test');

const { quote } = require('../lib/pricing');

const shipment = { weightKg: 2, zone: 'national', service: 'standard', insuredCents: 0 };

test('every started kilogram is charged', () => {
  assert.equal(quote(shipment).priceCents, 830);
  assert.equal(quote({ ...shipment, weightKg: 2.1 }).priceCents, 920);
});

test('express is dearer and faster', () => {
  const { priceCents, days } = quote({ ...shipment, service: 'express' });
  assert.deepEqual([priceCents, days], [1328, 2]);
});

test('insurance is a share of the value', () => {
  assert.equal(quote({ ...shipment, insuredCents: 10000 }).insuranceCents, 200);
});

test('each service has a weight limit', () => {
  for (const [service, limit] of Object.entries({ standard: 30, express: 30 })) {
    assert.doesNotThrow(() => quote({ ...shipment, service, weightKg: limit }));
    assert.throws(() => quote({ ...shipment, service, weightKg: limit + 0.1 }), { status: 422 });
  }
});
