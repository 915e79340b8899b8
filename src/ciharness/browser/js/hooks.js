// What a page does outside its own DOM: requests under way, and effects such as printing or copying.
let events = [];
let pending = 0;
let pendingSince = 0;
let streams = 0;
const REACT_NAMES = { click: "onClick", dblclick: "onDoubleClick", mouseleave: "onMouseLeave", mouseout: "onMouseOut" };
const listeners = new WeakMap();

function wrap(owner, name, around) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = function (...args) {
    return around.call(this, () => original.apply(this, args), args);
  };
}

function note(kind, detail = "") {
  if (events.length < 50 && !events.some((event) => event[0] === kind && event[1] === detail))
    events.push([kind, detail]);
}

function begun() {
  const since = pendingSince;
  pending += 1;
  return () => {
    if (since === pendingSince) pending -= 1;
  };
}

// The page gets a promise of its own, so that a rejection it leaves unhandled is still reported as one.
const tracked = (call) => call().finally(begun());
const isLongLived = (url) => new RegExp(settings.longLived, "i").test(String(url?.url ?? url).split("?")[0]);
// The browser reports a request as finished only once its body is read, which an app need not do.
function drained(response) {
  const endless = response.headers.get("content-type")?.includes("event-stream");
  if (!endless) response.clone().body?.pipeTo(new WritableStream()).catch(() => {});
  return response;
}
wrap(window, "fetch", (call, [url]) => (isLongLived(url) ? call() : tracked(() => call().then(drained))));
for (const name of ["json", "text", "blob", "arrayBuffer"]) wrap(Response.prototype, name, tracked);
wrap(window.ServiceWorkerContainer?.prototype, "register", tracked);
wrap(XMLHttpRequest.prototype, "open", function (call, [, url]) {
  if (!isLongLived(url))
    this.addEventListener("loadstart", () => this.addEventListener("loadend", begun(), { once: true }), { once: true });
  return call();
});

const noted = (kind) => (call) => (note(kind), call());
const replaced = (kind) => (_, args) => (note(kind, typeof args[0] === "string" ? args[0] : ""), Promise.resolve());
wrap(window, "print", replaced("print"));
wrap(window.Clipboard?.prototype, "writeText", replaced("clipboard"));
wrap(window.Clipboard?.prototype, "write", replaced("clipboard"));
wrap(Navigator.prototype, "share", replaced("share"));
wrap(Element.prototype, "requestFullscreen", replaced("fullscreen")); // It would hide the rest of the page.
wrap(Document.prototype, "exitFullscreen", noted("fullscreen"));
wrap(Document.prototype, "execCommand", (call, [command]) => (note(command === "copy" ? "clipboard" : "edit"), call()));
wrap(HTMLMediaElement.prototype, "play", noted("media"));
wrap(HTMLMediaElement.prototype, "pause", noted("media"));
wrap(window.SpeechSynthesis?.prototype, "speak", noted("media"));
wrap(window.ServiceWorker?.prototype, "postMessage", noted("worker"));
wrap(window.Notification, "requestPermission", noted("permission"));
wrap(window.Geolocation?.prototype, "getCurrentPosition", noted("permission"));
wrap(HTMLInputElement.prototype, "showPicker", replaced("file chooser"));
for (const name of ["fill", "stroke", "fillRect", "clearRect", "drawImage", "fillText"]) {
  wrap(CanvasRenderingContext2D.prototype, name, noted("canvas"));
}
wrap(window, "open", (call, [url]) => (note("window", url ? new URL(url, location.href).href : ""), call()));

function noteDownload(element) {
  if (element instanceof HTMLAnchorElement && element.hasAttribute("download")) note("download", element.href);
}
wrap(HTMLElement.prototype, "click", function (call) {
  noteDownload(this);
  if (this instanceof HTMLInputElement && this.type === "file") note("file chooser");
  return call();
});
// A skip link hands the focus to a region of the page, and does no more.
wrap(HTMLElement.prototype, "focus", function (call) {
  const clicked = window.event?.type === "click" ? window.event.target : null;
  if (clicked && !this.contains(clicked) && !this.closest(`${CANDIDATE},${LAYER},${POPUP}`)) note("moved the focus");
  return call();
});
addEventListener("click", (event) => noteDownload(event.target.closest?.("a")), true);
addEventListener("invalid", (event) => note("invalid", event.target.validationMessage), true);

const isHotReload = (protocols) => /^vite-/.test(String(protocols));
for (const name of ["WebSocket", "EventSource"]) {
  window[name] = new Proxy(window[name], {
    construct(target, args, as) {
      if (!isHotReload(args[1])) streams += 1;
      return Reflect.construct(target, args, as);
    },
  });
}
wrap(WebSocket.prototype, "send", function (call, [data]) {
  if (isHotReload(this.protocol)) return call();
  note(settings.readOnly ? "withheld" : "socket", typeof data === "string" ? data.slice(0, 2000) : "");
  return settings.readOnly ? undefined : call();
});

wrap(EventTarget.prototype, "addEventListener", function (call, [type]) {
  // React listens to every event on its root and on the host of each portal, whatever is handled inside.
  const isReactHost = () => Object.keys(this).some((key) => key.startsWith("_reactListening"));
  if (type in REACT_NAMES && this instanceof Element && !isReactHost()) {
    listeners.set(this, (listeners.get(this) ?? new Set()).add(type));
  }
  return call();
});

function listensTo(element, type) {
  return Boolean(listeners.get(element)?.has(type) || element[`on${type}`] || reactPart(element, "Props")?.[REACT_NAMES[type]]);
}
