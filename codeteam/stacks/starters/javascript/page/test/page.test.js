const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { JSDOM } = require('jsdom');

test('a buoy is added', () => {
  const { window } = new JSDOM(fs.readFileSync('index.html', 'utf8'), { url: 'http://localhost', runScripts: 'outside-only' });
  window.eval(fs.readFileSync('script.js', 'utf8'));
  window.document.getElementById('name').value = 'North';
  window.document.getElementById('depth').value = '12';
  window.document.querySelector('button').click();
  assert.match(window.document.getElementById('list').textContent, /North: 12\.0 m/);
});
