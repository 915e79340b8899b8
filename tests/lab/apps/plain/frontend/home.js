import { $, api } from "./common.js";

function tick() {
  $("#clock").textContent = new Date().toLocaleTimeString("en-GB");
}

async function poll() {
  const summary = await api("/summary");
  $("#open-tasks").textContent = `${summary.tasks} tasks on the list, checked at ${$("#clock").textContent}.`;
}

function notify(text) {
  $("#notice").textContent = text;
}

$("#theme").addEventListener("click", () => document.body.classList.toggle("dark"));
$("#import").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", async (event) => notify(await event.target.files[0].text()));
$("#remind").addEventListener("click", () => setTimeout(() => notify("Time to check the tide."), 2000));

tick();
poll();
setInterval(tick, 1000);
setInterval(poll, 2000);
