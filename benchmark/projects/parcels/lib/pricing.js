const { HttpError } = require('./errors');

const RATES = {
  local: { baseCents: 400, perKgCents: 50, days: 2 },
  national: { baseCents: 650, perKgCents: 90, days: 3 },
  international: { baseCents: 1500, perKgCents: 320, days: 8 },
};

const ZONES = Object.keys(RATES);
const SERVICES = ['standard', 'express'];

const MAX_WEIGHT_KG = 30;
const EXPRESS_SURCHARGE_PERCENT = 60;
const INSURANCE_PERCENT = 2;

function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}

/** The price and the delivery time of a shipment. Throws a 422 if we do not carry it. */
function quote({ weightKg, zone, service, insuredCents }) {
  if (weightKg > MAX_WEIGHT_KG) {
    throw new HttpError(422, `a parcel may weigh ${MAX_WEIGHT_KG} kg at most`);
  }

  const rate = RATES[zone];
  const isExpress = service === 'express';
  const carriageCents = rate.baseCents + Math.ceil(weightKg) * rate.perKgCents;
  const surchargeCents = isExpress ? percentOf(carriageCents, EXPRESS_SURCHARGE_PERCENT) : 0;
  const insuranceCents = percentOf(insuredCents, INSURANCE_PERCENT);

  return {
    carriageCents,
    surchargeCents,
    insuranceCents,
    priceCents: carriageCents + surchargeCents + insuranceCents,
    days: isExpress ? Math.ceil(rate.days / 2) : rate.days,
  };
}

module.exports = { RATES, ZONES, SERVICES, quote };
