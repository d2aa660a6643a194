const express = require('express');
const store = require('./store');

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
  res.status(201).json(store.addBuoy(req.body.name, req.body.depth));
});

app.get('/buoys', (req, res) => {
  res.json(store.allBuoys());
});

app.get('/buoys/:id', (req, res) => {
  const buoy = store.findBuoy(req.params.id);
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  res.json(buoy);
});

app.put('/buoys/:id', (req, res) => {
  const buoy = store.findBuoy(req.params.id);
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  const { name, depth } = { ...buoy, ...req.body };
  const error = problemWith({ name, depth });
  if (error) return res.status(400).json({ error });
  res.json(store.changeBuoy(buoy.id, { name, depth }));
});

app.delete('/buoys/:id', (req, res) => {
  if (!store.removeBuoy(req.params.id)) return res.status(404).json({ error: 'Buoy not found' });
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
