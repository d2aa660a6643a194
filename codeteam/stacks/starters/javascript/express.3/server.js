const express = require('express');
const buoysRouter = require('./routes/buoys');

const app = express();
app.use(express.json());
app.use(buoysRouter);

app.use((req, res) => {
  res.status(404).json({ error: 'Not found' });
});

app.use((err, req, res, next) => {
  if (!err.status) console.error(err);
  res.status(err.status || 500).json({ error: err.status ? err.message : 'Internal server error' });
});

if (require.main === module) {
  const port = Number(process.env.PORT || 3000);
  app.listen(port, '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${port}`));
}

module.exports = app;
