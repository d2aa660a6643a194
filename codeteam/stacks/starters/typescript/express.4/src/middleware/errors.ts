import { NextFunction, Request, Response } from 'express';

export function answerError(err: Error & { status?: number }, req: Request, res: Response, next: NextFunction) {
  if (!err.status) console.error(err);
  res.status(err.status || 500).json({ error: err.status ? err.message : 'Internal server error' });
}
