const Database = require('better-sqlite3');
const express = require('express');

const db = new Database(process.env.DB_FILE || 'buoys.db');
db.exec(`CREATE TABLE IF NOT EXISTS buoys (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  depth REAL NOT NULL
)`);

const findBuoy = (id) => db.prepare('SELECT * FROM buoys WHERE id = ?').get(id);

function problemWith({ name, depth }) {
  if (typeof name !== 'string' || !name.trim()) return 'name is required';
  if (!Number.isFinite(depth) || depth < 0) return 'depth must be a number, 0 or more';
  return null;
}

const app = express();
app.use(express.json());

app.post('/buoys', (req, res) => {
  const error = problemWith(req.body);
  if (error) return res.status(400).json({ error });
  const result = db.prepare('INSERT INTO buoys (name, depth) VALUES (?, ?)').run(req.body.name, req.body.depth);
  res.status(201).json(findBuoy(Number(result.lastInsertRowid)));
});

app.get('/buoys', (req, res) => {
  res.json(db.prepare('SELECT * FROM buoys ORDER BY id').all());
});

app.get('/buoys/:id', (req, res) => {
  const buoy = findBuoy(Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  res.json(buoy);
});

app.put('/buoys/:id', (req, res) => {
  const buoy = findBuoy(Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  const { name, depth } = { ...buoy, ...req.body };
  const error = problemWith({ name, depth });
  if (error) return res.status(400).json({ error });
  db.prepare('UPDATE buoys SET name = ?, depth = ? WHERE id = ?').run(name, depth, buoy.id);
  res.json(findBuoy(buoy.id));
});

app.delete('/buoys/:id', (req, res) => {
  const result = db.prepare('DELETE FROM buoys WHERE id = ?').run(Number(req.params.id));
  if (result.changes === 0) return res.status(404).json({ error: 'Buoy not found' });
  res.status(204).end();
});

app.use((req, res) => {
  res.status(404).json({ error: 'Not found' });
});

app.use((err, req, res, next) => {
  if (!err.status) console.error(err);
  res.status(err.status || 500).json({ error: err.status ? err.message : 'Internal server error' });
});

if (require.main === module) {
  const port = Number(process.env.PORT || 3000);
  app.listen(port, '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${port}`));
}

module.exports = app;
