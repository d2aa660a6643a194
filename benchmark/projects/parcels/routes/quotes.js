const { Router } = require('express');

const pricing = require('../lib/pricing');
const validate = require('../lib/validate');

module.exports = function quoteRoutes() {
  const router = Router();

  router.post('/', (req, res) => {
    const shipment = validate.shipment(req.body);
    res.json({ ...shipment, ...pricing.quote(shipment) });
  });

  router.get('/rates', (req, res) => {
    res.json(pricing.RATES);
  });

  return router;
};
