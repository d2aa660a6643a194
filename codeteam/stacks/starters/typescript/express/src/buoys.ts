import { Router } from 'express';

export interface Buoy {
  id: number;
  name: string;
  depth: number;
}

const buoys = new Map<number, Buoy>();
let nextId = 1;

function problemWith({ name, depth }: Partial<Buoy>): string | null {
  if (typeof name !== 'string' || !name.trim()) return 'name is required';
  if (typeof depth !== 'number' || !Number.isFinite(depth) || depth < 0) return 'depth must be a number, 0 or more';
  return null;
}

export const buoysRouter = Router();

buoysRouter.post('/', (req, res) => {
  const error = problemWith(req.body);
  if (error) return res.status(400).json({ error });
  const buoy: Buoy = { id: nextId++, name: req.body.name, depth: req.body.depth };
  buoys.set(buoy.id, buoy);
  res.status(201).json(buoy);
});

buoysRouter.get('/', (req, res) => {
  res.json([...buoys.values()]);
});

buoysRouter.get('/:id', (req, res) => {
  const buoy = buoys.get(Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  res.json(buoy);
});

buoysRouter.put('/:id', (req, res) => {
  const buoy = buoys.get(Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  const { name, depth } = { ...buoy, ...req.body };
  const error = problemWith({ name, depth });
  if (error) return res.status(400).json({ error });
  res.json(Object.assign(buoy, { name, depth }));
});

buoysRouter.delete('/:id', (req, res) => {
  if (!buoys.delete(Number(req.params.id))) return res.status(404).json({ error: 'Buoy not found' });
  res.status(204).end();
});
