const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');

test('a buoy is kept, and a bad depth is refused', (t) => {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'test-'));
  t.after(() => fs.rmSync(cwd, { recursive: true }));
  const run = (...args) => spawnSync('node', [path.join(__dirname, '../cli.js'), ...args], { cwd, encoding: 'utf8' });

  assert.equal(run('add', 'North', '12').stdout, 'Added North\n');
  assert.equal(run('add', 'South', 'deep').status, 1);
  assert.equal(run('list').stdout, 'North: 12.0 m\n');
});
