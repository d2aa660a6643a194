import Database from 'better-sqlite3';
import { Router } from 'express';

export interface Buoy {
  id: number;
  name: string;
  depth: number;
}

const db = new Database(process.env.DB_FILE || 'buoys.db');
db.exec(`CREATE TABLE IF NOT EXISTS buoys (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  depth REAL NOT NULL
)`);

const findBuoy = (id: number) => db.prepare('SELECT * FROM buoys WHERE id = ?').get(id) as Buoy | undefined;

function problemWith({ name, depth }: Partial<Buoy>): string | null {
  if (typeof name !== 'string' || !name.trim()) return 'name is required';
  if (typeof depth !== 'number' || !Number.isFinite(depth) || depth < 0) return 'depth must be a number, 0 or more';
  return null;
}

export const buoysRouter = Router();

buoysRouter.post('/', (req, res) => {
  const error = problemWith(req.body);
  if (error) return res.status(400).json({ error });
  const result = db.prepare('INSERT INTO buoys (name, depth) VALUES (?, ?)').run(req.body.name, req.body.depth);
  res.status(201).json(findBuoy(Number(result.lastInsertRowid)));
});

buoysRouter.get('/', (req, res) => {
  res.json(db.prepare('SELECT * FROM buoys ORDER BY id').all() as Buoy[]);
});

buoysRouter.get('/:id', (req, res) => {
  const buoy = findBuoy(Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  res.json(buoy);
});

buoysRouter.put('/:id', (req, res) => {
  const buoy = findBuoy(Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  const { name, depth } = { ...buoy, ...req.body };
  const error = problemWith({ name, depth });
  if (error) return res.status(400).json({ error });
  db.prepare('UPDATE buoys SET name = ?, depth = ? WHERE id = ?').run(name, depth, buoy.id);
  res.json(findBuoy(buoy.id));
});

buoysRouter.delete('/:id', (req, res) => {
  const result = db.prepare('DELETE FROM buoys WHERE id = ?').run(Number(req.params.id));
  if (result.changes === 0) return res.status(404).json({ error: 'Buoy not found' });
  res.status(204).end();
});
