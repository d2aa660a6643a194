const express = require('express');

const { HttpError, errorHandler } = require('./lib/errors');
const { Store } = require('./lib/store');
const parcelRoutes = require('./routes/parcels');
const quoteRoutes = require('./routes/quotes');
const trackingRoutes = require('./routes/tracking');

function createApp(store = new Store()) {
  const app = express();
  app.use(express.json());

  app.use('/quotes', quoteRoutes());
  app.use('/parcels', parcelRoutes(store));
  app.use('/tracking', trackingRoutes(store));

  app.use((req, res, next) => next(new HttpError(404, 'no such route')));
  app.use(errorHandler);
  return app;
}

module.exports = { createApp };
