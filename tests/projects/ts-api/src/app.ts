import express from 'express';
import { errorHandler } from './middleware/errorHandler';
import { logger } from './middleware/logger';
import { postsRouter } from './routes/posts';
import { usersRouter } from './routes/users';

const app = express();

app.use(express.json());
app.use(logger);
app.use('/users', usersRouter);
app.use('/posts', postsRouter);
app.use(errorHandler);

const port = Number(process.env.PORT ?? 3000);
app.listen(port, () => console.log(`Listening on port ${port}`));
