import { Router } from 'express';
import { createPost, getPost, listPosts } from '../controllers/postController';

export const postsRouter = Router();

postsRouter.get('/', listPosts);
postsRouter.get('/:id', getPost);
postsRouter.post('/', createPost);
