const fs = require('node:fs');

const DATA_FILE = 'buoys.json';
const USAGE = 'Usage: node cli.js add NAME DEPTH | list';

function load() {
  return fs.existsSync(DATA_FILE) ? JSON.parse(fs.readFileSync(DATA_FILE, 'utf8')) : [];
}

function save(buoys) {
  const temporary = `${DATA_FILE}.${process.pid}.tmp`;
  fs.writeFileSync(temporary, JSON.stringify(buoys, null, 2));
  fs.renameSync(temporary, DATA_FILE);
}

function add(name, depthText) {
  if (!name || !depthText) throw new Error(USAGE);
  const depth = Number(depthText);
  if (!Number.isFinite(depth) || depth < 0) throw new Error('DEPTH must be a number, 0 or more');
  save([...load(), { name, depth }]);
  console.log(`Added ${name}`);
}

function list() {
  for (const buoy of load()) {
    console.log(`${buoy.name}: ${buoy.depth.toFixed(1)} m`);
  }
}

function main([command, ...args]) {
  if (command === 'add') add(args[0], args[1]);
  else if (command === 'list') list();
  else if (!command || command === '--help') console.log(USAGE);
  else throw new Error(`Unknown command: ${command}`);
}

try {
  main(process.argv.slice(2));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
