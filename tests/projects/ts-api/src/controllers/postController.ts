import { Request, Response } from 'express';
import { HttpError } from '../middleware/errorHandler';
import { addPost, posts } from '../models/post';

export function listPosts(_req: Request, res: Response): void {
  res.json(posts);
}

export function getPost(req: Request, res: Response): void {
  const post = posts.find(({ id }) => id === Number(req.params.id));
  if (!post) throw new HttpError(404, 'Post not found');
  res.json(post);
}

export function createPost(req: Request, res: Response): void {
  const { userId, title, body = '' } = req.body;
  if (typeof userId !== 'number' || typeof title !== 'string') {
    throw new HttpError(400, 'userId and title are required');
  }
  res.status(201).json(addPost({ userId, title, body }));
}
