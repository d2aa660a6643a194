import express from 'express';
import { answerError } from './middleware/errors';
import { buoysRouter } from './routes/buoys';

export const app = express();
app.use(express.json());
app.use('/buoys', buoysRouter);

app.use((req, res) => {
  res.status(404).json({ error: 'Not found' });
});
app.use(answerError);

if (require.main === module) {
  const port = Number(process.env.PORT || 3000);
  app.listen(port, '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${port}`));
}
