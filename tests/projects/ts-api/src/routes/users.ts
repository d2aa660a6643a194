import { Router } from 'express';
import { createUser, deleteUser, getUser, listUsers } from '../controllers/userController';

export const usersRouter = Router();

usersRouter.get('/', listUsers);
usersRouter.get('/:id', getUser);
usersRouter.post('/', createUser);
usersRouter.delete('/:id', deleteUser);
