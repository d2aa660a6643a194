const { Router } = require('express');

const lifecycle = require('../lib/lifecycle');

module.exports = function trackingRoutes(store) {
  const router = Router();

  // Anyone with the code can call this, so it gives no name, address or price.
  router.get('/:code', (req, res) => {
    const parcel = store.getByCode(req.params.code);
    res.json({
      code: parcel.code,
      service: parcel.service,
      status: parcel.status,
      finished: lifecycle.isFinished(parcel),
      history: parcel.history,
    });
  });

  return router;
};
