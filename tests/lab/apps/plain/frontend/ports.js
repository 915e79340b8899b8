import { $, api } from "./common.js";

const PAGE_SIZE = 6;
const { items: ports } = await api("/ports");
let page = 0;
let direction = 0;

function row(port) {
  const line = document.createElement("tr");
  line.insertCell().textContent = port.name;
  line.insertCell().textContent = port.berths;
  return line;
}

function render() {
  const wanted = $("#filter").value.toLowerCase();
  const matching = ports.filter((port) => port.name.toLowerCase().includes(wanted));
  matching.sort((a, b) => direction * (a.berths - b.berths));
  const pages = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  $("tbody").replaceChildren(...matching.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(row));
  $("#position").textContent = `Page ${page + 1} of ${pages}`;
  $("#previous").disabled = page === 0;
  $("#next").disabled = page === pages - 1;
}

function turnTo(number) {
  page = number;
  render();
}

$("#filter").addEventListener("input", () => turnTo(0));
$("#previous").addEventListener("click", () => turnTo(page - 1));
$("#next").addEventListener("click", () => turnTo(page + 1));
$("#by-berths button").addEventListener("click", () => {
  direction = direction === 1 ? -1 : 1;
  $("#by-berths").setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
  turnTo(0);
});

render();
