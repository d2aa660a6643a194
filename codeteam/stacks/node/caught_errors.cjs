// Prints the programming errors that a server's own code makes while it answers, also those that it catches.
// A catch-all turns one into a 404 or a 409, and a repair that is shown only that looks in the wrong place.
const channel = require('node:diagnostics_channel').channel('http.server.request.start');

function watch() {
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.on('Debugger.paused', ({ params: { data } }) => {
    const place = data?.description?.match(/^ +at .*/m)?.[0] ?? 'node:';
    if (['TypeError', 'ReferenceError'].includes(data?.className) && !/node_modules|node:/.test(place)) {
      process.stderr.write(`${data.description}\n`);
    }
  });
  session.post('Debugger.enable');
  session.post('Debugger.setPauseOnExceptions', { state: 'all' });
}

let isWatched = !process.features.inspector;
channel.subscribe(() => {
  if (!isWatched) watch();
  isWatched = true;
});
