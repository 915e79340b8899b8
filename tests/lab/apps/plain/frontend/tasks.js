import { $, api } from "./common.js";

function row(task) {
  const item = $("#task").content.firstElementChild.cloneNode(true);
  item.classList.toggle("done", task.done);
  $(".title", item).textContent = task.title;
  $(".owner", item).textContent = task.owner;
  $("input", item).checked = task.done;
  $("input", item).addEventListener("change", async (event) => {
    await api(`/tasks/${task.id}`, "PUT", { done: event.target.checked });
    await load();
  });
  $(".remove", item).addEventListener("click", async () => {
    await api(`/tasks/${task.id}`, "DELETE");
    item.remove();
    count();
  });
  return item;
}

function count() {
  $("#count").textContent = `${document.querySelectorAll("#tasks li:not(.done)").length} left to do`;
}

async function load() {
  const { items } = await api("/tasks");
  $("#tasks").replaceChildren(...items.map(row));
  count();
}

$("#new-task").addEventListener("submit", async (event) => {
  event.preventDefault();
  const task = Object.fromEntries(new FormData(event.target));
  await api("/tasks", "POST", task);
  event.target.reset();
  await load();
});

load();
