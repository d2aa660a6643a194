const express = require('express');
const store = require('../store');

const router = express.Router();

function problemWith({ name, depth }) {
  if (typeof name !== 'string' || !name.trim()) return 'name is required';
  if (!Number.isFinite(depth) || depth < 0) return 'depth must be a number, 0 or more';
  return null;
}

router.post('/buoys', (req, res) => {
  const error = problemWith(req.body);
  if (error) return res.status(400).json({ error });
  res.status(201).json(store.addBuoy(req.body.name, req.body.depth));
});

router.get('/buoys', (req, res) => {
  res.json(store.allBuoys());
});

router.get('/buoys/:id', (req, res) => {
  const buoy = store.findBuoy(req.params.id);
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  res.json(buoy);
});

router.put('/buoys/:id', (req, res) => {
  const buoy = store.findBuoy(req.params.id);
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  const { name, depth } = { ...buoy, ...req.body };
  const error = problemWith({ name, depth });
  if (error) return res.status(400).json({ error });
  res.json(store.changeBuoy(buoy.id, { name, depth }));
});

router.delete('/buoys/:id', (req, res) => {
  if (!store.removeBuoy(req.params.id)) return res.status(404).json({ error: 'Buoy not found' });
  res.status(204).end();
});

module.exports = router;
