import { useEffect, useState } from 'react';

export default function App() {
  const [buoys, setBuoys] = useState(() => JSON.parse(localStorage.getItem('buoys') || '[]'));
  const [name, setName] = useState('');
  const [depth, setDepth] = useState('');
  const [error, setError] = useState('');

  useEffect(() => {
    localStorage.setItem('buoys', JSON.stringify(buoys));
  }, [buoys]);

  function add(event) {
    event.preventDefault();
    const metres = parseFloat(depth);
    if (!name.trim() || !Number.isFinite(metres) || metres < 0) {
      setError('Enter a name, and a depth of 0 or more');
      return;
    }
    setBuoys([...buoys, { id: crypto.randomUUID(), name: name.trim(), depth: metres }]);
    setName('');
    setDepth('');
    setError('');
  }

  return (
    <main>
      <h1>Buoys</h1>
      <form onSubmit={add} noValidate>
        <label htmlFor="name">Name</label>
        <input id="name" value={name} onChange={(event) => setName(event.target.value)} />
        <label htmlFor="depth">Depth</label>
        <input id="depth" type="number" value={depth} onChange={(event) => setDepth(event.target.value)} />
        <button type="submit">Add</button>
      </form>
      {error && <p role="alert">{error}</p>}
      <ul>
        {buoys.map((buoy) => (
          <li key={buoy.id}>
            {buoy.name}: {buoy.depth.toFixed(1)} m{' '}
            <button onClick={() => setBuoys(buoys.filter((other) => other.id !== buoy.id))}>Remove</button>
          </li>
        ))}
      </ul>
    </main>
  );
}
