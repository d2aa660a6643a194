const { HttpError } = require('./errors');

// For each status, those that may follow it.
const NEXT = {
  registered: ['in_transit'],
  // A parcel is scanned at every depot on its way.
  in_transit: ['in_transit', 'out_for_delivery', 'returned'],
  // If nobody is home, it goes back to the depot.
  out_for_delivery: ['delivered', 'in_transit', 'returned'],
  delivered: [],
  returned: [],
};

const STATUSES = Object.keys(NEXT);

function event(status, location = null) {
  return { status, location, at: new Date().toISOString() };
}

/** The status and the history of a new parcel. */
function begin() {
  return { status: 'registered', history: [event('registered')] };
}

/** Moves a parcel on and records that in its history. Throws a 409 if the step is out of order. */
function advance(parcel, status, location) {
  if (!NEXT[parcel.status].includes(status)) {
    throw new HttpError(409, `a parcel that is ${parcel.status} cannot become ${status}`);
  }
  parcel.status = status;
  parcel.history.push(event(status, location));
  return parcel;
}

function isFinished(parcel) {
  return NEXT[parcel.status].length === 0;
}

/** The label can be corrected until the parcel is on the van. */
function isEditable(parcel) {
  return parcel.status === 'registered' || parcel.status === 'in_transit';
}

module.exports = { STATUSES, begin, advance, isFinished, isEditable };
