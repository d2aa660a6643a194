const { HttpError } = require('./errors');

/** "PX", six digits, and a check digit that catches most slips of the finger. */
function trackingCode(id) {
  const digits = String(id).padStart(6, '0');
  const sum = [...digits].reduce((total, digit, index) => total + Number(digit) * (index % 2 ? 3 : 1), 0);
  return `PX${digits}${sum % 10}`;
}

/** The parcels, in memory, in the order they were registered. */
class Store {
  #parcels = new Map();
  #nextId = 1;

  add(fields) {
    const id = this.#nextId++;
    const parcel = { id, code: trackingCode(id), ...fields };
    this.#parcels.set(id, parcel);
    return parcel;
  }

  all() {
    return [...this.#parcels.values()];
  }

  /** Throws a 404 if there is none. */
  get(id) {
    const parcel = this.#parcels.get(Number(id));
    if (!parcel) {
      throw new HttpError(404, `parcel ${id} not found`);
    }
    return parcel;
  }

  /** Throws a 404 if there is none. */
  getByCode(code) {
    const parcel = this.all().find((it) => it.code === code.toUpperCase());
    if (!parcel) {
      throw new HttpError(404, 'unknown tracking code');
    }
    return parcel;
  }
}

module.exports = { Store };
