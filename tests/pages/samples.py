"""Small pages with their descriptions, and what a tester reads in them."""

PAINT = """\
A web page in index.html and script.js that tells how much paint to buy. I enter the wall area and the number of coats,
and press Work out. An area of 30 with 2 coats shows 7.50.
"""
PAINT_STEPS = [
    {"fill": "wall area", "text": "30"},
    {"fill": "number of coats", "text": "2"},
    {"press": "Work out", "see": ["7.50"]},
]
PAINT_HTML = """\
<!doctype html>
<html><body>
<label>Area (m²) <input id="area" type="number"></label>
<label for="coats">Coats</label> <select id="coats"><option>1</option><option>2</option></select>
<button id="go">Work out</button>
<p id="litres"></p>
<script src="script.js"></script>
</body></html>
"""
PAINT_SCRIPT = """\
const value = (id) => Number(document.getElementById(id).value);
document.getElementById('go').addEventListener('click', () => {
  document.getElementById('litres').textContent = `${(value('area') * value('coats') / 8).toFixed(2)} litres`;
});
"""

GUESTS = """\
A guest list in React with Vite. I type a name and press Invite, and it appears in the list.
Each guest has a Remove button. If the name is empty, show "Name needed". Keep the guests in localStorage.
"""
GUESTS_STEPS = {
    "02": [{"fill": "name", "text": "Ana"}, {"press": "Invite", "see": ["Ana"]}],
    "03": [
        {"fill": "name", "text": "Ana"},
        {"press": "Invite"},
        {"press": "Remove", "beside": "Ana", "lacks": ["Ana"]},
    ],
    "04": [{"press": "Invite", "see": ["Name needed"]}],
    "05": [{"fill": "name", "text": "Ana"}, {"press": "Invite"}, {"reload": True, "see": ["Ana"]}],
}
GUESTS_APP = """\
import { useEffect, useState } from 'react';

export default function App() {
  const [guests, setGuests] = useState(() => JSON.parse(localStorage.getItem('guests') ?? '[]'));
  const [name, setName] = useState('');
  useEffect(() => localStorage.setItem('guests', JSON.stringify(guests)), [guests]);
  const invite = () => (name.trim() ? setGuests([...guests, name]) : alert('Name needed'));
  return (
    <main>
      <input value={name} onChange={(event) => setName(event.target.value)} />
      <button onClick={invite}>Invite</button>
      {guests.map((guest) => (
        <p key={guest}>{guest}<button onClick={() => setGuests(guests.filter((it) => it !== guest))}>Remove</button></p>
      ))}
    </main>
  );
}
"""

NOTES = """\
A notes board: an API in Python, which also serves its page. POST /notes adds a note, and GET /notes lists them.
At the page I type the text and press Pin, and it appears in the list.
"""
NOTES_SERVER = """\
import json
from http.server import HTTPServer, SimpleHTTPRequestHandler

notes = []


class Handler(SimpleHTTPRequestHandler):
    def answer(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        return self.answer(200, notes) if self.path == "/notes" else super().do_GET()

    def do_POST(self):
        note = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if "text" not in note:
            return self.answer(400, {"error": "text is needed"})
        notes.append(note)
        return self.answer(201, note)


HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
"""
NOTES_HTML = """\
<html><body><input id="text"><button id="pin">Pin</button><p id="notes"></p>
<script src="script.js"></script></body></html>
"""
NOTES_SCRIPT = """\
async function show() {
  const notes = await (await fetch('/notes')).json();
  document.getElementById('notes').textContent = notes.map((note) => note.text).join(', ');
}
document.getElementById('pin').onclick = async () => {
  const body = JSON.stringify({ text: document.getElementById('text').value });
  await fetch('/notes', { method: 'POST', headers: { 'Content-Type': 'application/json' }, body });
  await show();
};
show();
"""
