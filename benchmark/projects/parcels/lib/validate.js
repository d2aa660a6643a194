// Each of these returns a clean value or throws a 400.

const { HttpError } = require('./errors');
const { ZONES, SERVICES } = require('./pricing');

const MAX_TEXT_LENGTH = 200;

function text(value, name) {
  if (typeof value !== 'string' || value.trim() === '') {
    throw new HttpError(400, `${name} is required`);
  }
  if (value.length > MAX_TEXT_LENGTH) {
    throw new HttpError(400, `${name} is longer than ${MAX_TEXT_LENGTH} characters`);
  }
  return value.trim();
}

function oneOf(value, choices, name) {
  if (!choices.includes(value)) {
    throw new HttpError(400, `${name} must be one of ${choices.join(', ')}`);
  }
  return value;
}

function positiveNumber(value, name) {
  if (!Number.isFinite(value) || value <= 0) {
    throw new HttpError(400, `${name} must be a number above 0`);
  }
  return value;
}

function cents(value, name) {
  if (!Number.isInteger(value) || value < 0) {
    throw new HttpError(400, `${name} must be a whole number of cents`);
  }
  return value;
}

/** The fields that a price depends on. */
function shipment(body) {
  return {
    weightKg: positiveNumber(body.weightKg, 'weightKg'),
    zone: oneOf(body.zone, ZONES, 'zone'),
    service: oneOf(body.service ?? 'standard', SERVICES, 'service'),
    insuredCents: cents(body.insuredCents ?? 0, 'insuredCents'),
  };
}

module.exports = { text, oneOf, shipment };
