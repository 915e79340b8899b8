document.querySelector('main').innerHTML = `
  <h1>Notes</h1>
  <form><input name="note" aria-label="Note" data-testid="title" required><button data-testid="save">Save</button></form>
  <button data-testid="count">Count</button><output></output>
  <ul></ul>`;
const form = document.querySelector('form');
const list = document.querySelector('ul');

async function load() {
  const notes = await (await fetch('/api/notes')).json();
  list.replaceChildren(...notes.map((note) => Object.assign(document.createElement('li'), { textContent: note.title })));
}

form.onsubmit = async (event) => {
  event.preventDefault();
  await fetch('/api/notes', { method: 'POST', body: JSON.stringify({ title: form.note.value }) });
  form.reset();
  await load();
};
document.querySelector('[data-testid=count]').onclick = () => (document.querySelector('output').value = `${list.children.length} notes`);
load();
