import { NextFunction, Request, Response } from 'express';

export class HttpError extends Error {
  constructor(public status: number, message: string) {
    super(message);
  }
}

export function errorHandler(error: HttpError, _req: Request, res: Response, _next: NextFunction): void {
  res.status(error.status ?? 500).json({ error: error.message });
}
