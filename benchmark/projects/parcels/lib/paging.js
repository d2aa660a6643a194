const { HttpError } = require('./errors');

const DEFAULT_PER_PAGE = 20;
const MAX_PER_PAGE = 100;

function count(value, fallback, name) {
  if (value === undefined) {
    return fallback;
  }
  if (!/^[1-9]\d*$/.test(value)) {
    throw new HttpError(400, `${name} must be a whole number from 1`);
  }
  return Number(value);
}

/** The page of a list that a query string asks for. Pages count from 1. */
function paginate(list, query) {
  const page = count(query.page, 1, 'page');
  const perPage = Math.min(count(query.perPage, DEFAULT_PER_PAGE, 'perPage'), MAX_PER_PAGE);
  const first = (page - 1) * perPage;
  return { items: list.slice(first, first + perPage), total: list.length, page, perPage };
}

module.exports = { paginate };
