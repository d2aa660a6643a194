import { Request, Response } from 'express';
import { HttpError } from '../middleware/errorHandler';
import { addUser, users } from '../models/user';

export function listUsers(_req: Request, res: Response): void {
  res.json([...users.values()]);
}

export function getUser(req: Request, res: Response): void {
  const user = users.get(Number(req.params.id));
  if (!user) throw new HttpError(404, 'User not found');
  res.json(user);
}

export function createUser(req: Request, res: Response): void {
  const { name, email } = req.body;
  if (typeof name !== 'string' || typeof email !== 'string') {
    throw new HttpError(400, 'name and email are required');
  }
  res.status(201).json(addUser(name, email));
}

export function deleteUser(req: Request, res: Response): void {
  if (!users.delete(Number(req.params.id))) throw new HttpError(404, 'User not found');
  res.status(204).end();
}
