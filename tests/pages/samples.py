"""Small pages with their descriptions, and what a tester reads in them."""

import json

PAINT = """\
A web page in index.html and script.js that tells how much paint to buy. I enter the wall area and the number of coats,
and press Work out. An area of 30 with 2 coats shows 7.50.
"""
PAINT_USE = json.dumps({"fields": {"wall area": "30 m2", "number of coats": 2}, "button": "Work out"})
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
GUESTS_USE = json.dumps({"fields": [{"label": "name", "value": "Ana"}], "button": "Invite"})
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
A notes board: an API in FRAMEWORK, which also serves its page, index.html. A note has a text. Keep them in memory.

- POST /notes adds a note.
- GET /notes lists them.

At the page I type the text and press Pin, and it appears in the list.
"""
NOTES_FORM = json.dumps({"sent": {"text": "Hello"}, "answer": {"id": 1, "text": "Hello"}})
NOTES_USE = json.dumps({"fields": {"text": "Hello"}, "button": "Pin"})
NOTES_HTML = '<html><body><input id="text"><button id="pin">Pin</button><p id="notes"></p></body></html>\n'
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
