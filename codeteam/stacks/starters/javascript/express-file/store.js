const fs = require('node:fs');

const DATA_FILE = process.env.DATA_FILE || 'buoys.json';

function load() {
  return fs.existsSync(DATA_FILE) ? JSON.parse(fs.readFileSync(DATA_FILE, 'utf8')) : { nextId: 1, buoys: [] };
}

const data = load();

function save() {
  fs.writeFileSync(`${DATA_FILE}.tmp`, JSON.stringify(data, null, 2));
  fs.renameSync(`${DATA_FILE}.tmp`, DATA_FILE);
}

function addBuoy(name, depth) {
  const buoy = { id: data.nextId++, name, depth };
  data.buoys.push(buoy);
  save();
  return buoy;
}

function allBuoys() {
  return data.buoys;
}

function findBuoy(id) {
  return data.buoys.find((buoy) => buoy.id === Number(id));
}

function changeBuoy(id, changes) {
  const buoy = Object.assign(findBuoy(id), changes);
  save();
  return buoy;
}

function removeBuoy(id) {
  const buoy = findBuoy(id);
  data.buoys = data.buoys.filter((other) => other !== buoy);
  save();
  return Boolean(buoy);
}

module.exports = { addBuoy, allBuoys, findBuoy, changeBuoy, removeBuoy };
