const http = require('node:http');
const { json } = require('node:stream/consumers');

const buoys = new Map();
let nextId = 1;

function problemWith({ name, depth }) {
  if (typeof name !== 'string' || !name.trim()) return 'name is required';
  if (!Number.isFinite(depth) || depth < 0) return 'depth must be a number, 0 or more';
  return null;
}

function send(res, status, body) {
  res.writeHead(status, { 'Content-Type': 'application/json' });
  res.end(JSON.stringify(body));
}

async function handle(req, res) {
  const { pathname } = new URL(req.url, 'http://localhost');
  const body = ['POST', 'PUT'].includes(req.method) ? await json(req).catch(() => null) : {};
  if (!body) return send(res, 400, { error: 'The body must be a JSON object' });

  if (pathname === '/buoys' && req.method === 'GET') return send(res, 200, [...buoys.values()]);
  if (pathname === '/buoys' && req.method === 'POST') {
    const error = problemWith(body);
    if (error) return send(res, 400, { error });
    const buoy = { id: nextId++, name: body.name, depth: body.depth };
    buoys.set(buoy.id, buoy);
    return send(res, 201, buoy);
  }

  const match = pathname.match(/^\/buoys\/([^/]+)$/);
  if (!match) return send(res, 404, { error: 'Not found' });
  const buoy = buoys.get(Number(match[1]));
  if (!buoy) return send(res, 404, { error: 'Buoy not found' });
  if (req.method === 'GET') return send(res, 200, buoy);
  if (req.method === 'PUT') {
    const { name, depth } = { ...buoy, ...body };
    const error = problemWith({ name, depth });
    if (error) return send(res, 400, { error });
    return send(res, 200, Object.assign(buoy, { name, depth }));
  }
  if (req.method === 'DELETE') {
    buoys.delete(buoy.id);
    return send(res, 204);
  }
  send(res, 405, { error: 'Method not allowed' });
}

const server = http.createServer((req, res) => {
  handle(req, res).catch((err) => {
    console.error(err);
    send(res, 500, { error: 'Internal server error' });
  });
});

if (require.main === module) {
  const port = Number(process.env.PORT || 3000);
  server.listen(port, '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${port}`));
}

module.exports = server;
