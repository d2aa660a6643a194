import { Request, Response } from 'express';
import { Buoy, buoys } from '../models/buoy';

let nextId = 1;

export function createBuoy(req: Request, res: Response) {
  const { name, depth } = req.body;
  if (typeof name !== 'string' || !name.trim()) return res.status(400).json({ error: 'name is required' });
  if (!Number.isFinite(depth) || depth < 0) return res.status(400).json({ error: 'depth must be a number, 0 or more' });
  const buoy: Buoy = { id: nextId++, name, depth };
  buoys.push(buoy);
  res.status(201).json(buoy);
}

export function listBuoys(req: Request, res: Response) {
  res.json(buoys);
}

export function getBuoy(req: Request, res: Response) {
  const buoy = buoys.find((it) => it.id === Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  res.json(buoy);
}

export function updateBuoy(req: Request, res: Response) {
  const buoy = buoys.find((it) => it.id === Number(req.params.id));
  if (!buoy) return res.status(404).json({ error: 'Buoy not found' });
  const { name, depth } = { ...buoy, ...req.body };
  if (typeof name !== 'string' || !name.trim()) return res.status(400).json({ error: 'name is required' });
  if (!Number.isFinite(depth) || depth < 0) return res.status(400).json({ error: 'depth must be a number, 0 or more' });
  res.json(Object.assign(buoy, { name, depth }));
}

export function deleteBuoy(req: Request, res: Response) {
  const index = buoys.findIndex((it) => it.id === Number(req.params.id));
  if (index < 0) return res.status(404).json({ error: 'Buoy not found' });
  buoys.splice(index, 1);
  res.status(204).end();
}
