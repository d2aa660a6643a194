const form = document.getElementById('form');
const nameInput = document.getElementById('name');
const depthInput = document.getElementById('depth');
const errorText = document.getElementById('error');
const list = document.getElementById('list');

let buoys = JSON.parse(localStorage.getItem('buoys') || '[]');

function save(changed) {
  buoys = changed;
  localStorage.setItem('buoys', JSON.stringify(buoys));
  render();
}

function render() {
  list.replaceChildren();
  for (const buoy of buoys) {
    const row = document.createElement('li');
    row.textContent = `${buoy.name}: ${buoy.depth.toFixed(1)} m `;
    const button = document.createElement('button');
    button.textContent = 'Remove';
    button.addEventListener('click', () => save(buoys.filter((other) => other !== buoy)));
    row.append(button);
    list.append(row);
  }
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  const name = nameInput.value.trim();
  const depth = parseFloat(depthInput.value);
  if (!name || !Number.isFinite(depth) || depth < 0) {
    errorText.textContent = 'Enter a name, and a depth of 0 or more';
    return;
  }
  errorText.textContent = '';
  save([...buoys, { name, depth }]);
  form.reset();
});

render();
