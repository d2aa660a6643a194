const { Router } = require('express');

const { HttpError } = require('../lib/errors');
const lifecycle = require('../lib/lifecycle');
const { paginate } = require('../lib/paging');
const pricing = require('../lib/pricing');
const validate = require('../lib/validate');

/** A test of whether a parcel fits the filters in a query string. */
function matcher({ status, zone }) {
  if (status !== undefined) {
    validate.oneOf(status, lifecycle.STATUSES, 'status');
  }
  if (zone !== undefined) {
    validate.oneOf(zone, pricing.ZONES, 'zone');
  }
  return (parcel) => (!status || parcel.status === status) && (!zone || parcel.zone === zone);
}

/** Lists leave the history out. */
function summary({ history, ...parcel }) {
  return parcel;
}

module.exports = function parcelRoutes(store) {
  const router = Router();

  router.get('/', (req, res) => {
    const matches = matcher(req.query);
    const page = paginate(store.all(), req.query);
    res.json({ ...page, items: page.items.filter(matches).map(summary) });
  });

  router.post('/', (req, res) => {
    const recipient = validate.text(req.body.recipient, 'recipient');
    const address = validate.text(req.body.address, 'address');
    const shipment = validate.shipment(req.body);
    const { priceCents, days } = pricing.quote(shipment);
    const parcel = store.add({ recipient, address, ...shipment, priceCents, days, ...lifecycle.begin() });
    res.status(201).location(`/parcels/${parcel.id}`).json(parcel);
  });

  router.get('/:id', (req, res) => {
    res.json(store.get(req.params.id));
  });

  router.patch('/:id', (req, res) => {
    const parcel = store.get(req.params.id);
    if (!lifecycle.isEditable(parcel)) {
      throw new HttpError(409, `a parcel that is ${parcel.status} cannot be changed`);
    }
    // Check both fields before changing either.
    const changes = {};
    for (const name of ['recipient', 'address']) {
      if (req.body[name] !== undefined) {
        changes[name] = validate.text(req.body[name], name);
      }
    }
    res.json(Object.assign(parcel, changes));
  });

  router.post('/:id/scans', (req, res) => {
    const parcel = store.get(req.params.id);
    const status = validate.oneOf(req.body.status, lifecycle.STATUSES, 'status');
    const location = req.body.location === undefined ? null : validate.text(req.body.location, 'location');
    res.status(201).json(lifecycle.advance(parcel, status, location));
  });

  return router;
};
