const buoys = new Map();
let nextId = 1;

function addBuoy(name, depth) {
  const buoy = { id: nextId++, name, depth };
  buoys.set(buoy.id, buoy);
  return buoy;
}

function allBuoys() {
  return [...buoys.values()];
}

function findBuoy(id) {
  return buoys.get(Number(id));
}

function changeBuoy(id, changes) {
  return Object.assign(findBuoy(id), changes);
}

function removeBuoy(id) {
  return buoys.delete(Number(id));
}

module.exports = { addBuoy, allBuoys, findBuoy, changeBuoy, removeBuoy };
