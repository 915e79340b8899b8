// From an element to the app's files that wrote it, innermost first. A place is [file, line, column, how]; the line
// is the served module's where `how` is "frame", and a `lineNumber` written in that module where it is "jsx".
const LIBRARY = /node_modules|\/@vite|\/@react-refresh|\/\.vite\//;
const placesOf = new WeakMap();
const reactKeys = {};

function reactPart(element, part) {
  if (reactKeys[part] in element) return element[reactKeys[part]];
  const key = Object.keys(element).find((name) => name.startsWith(`__react${part}$`));
  if (key) reactKeys[part] = key;
  return key && element[key];
}

function reactPlace(fiber) {
  const source = fiber._debugSource;
  if (source) return [source.fileName, source.lineNumber, 0, "jsx"];
  const caller = fiber._debugStack?.stack?.split("\n")[2];
  const frame = caller?.match(/(https?:\/\/[^\s)]+):(\d+):(\d+)\)?$/);
  return frame ? [frame[1], Number(frame[2]), Number(frame[3]), "frame"] : null;
}

function reactPlaces(fiber) {
  const places = [];
  for (let owner = fiber; owner; owner = owner._debugOwner) {
    const place = reactPlace(owner);
    if (place && !LIBRARY.test(place[0])) places.push(place);
  }
  return places.length || !fiber.return ? places : reactPlaces(fiber.return);
}

// `ctx` is the component whose template wrote a node. `parent` would be the one that hosts its slot.
function vuePlaces(element) {
  const places = [];
  let author = element.__vnode?.ctx ?? element.__vueParentComponent;
  for (; author; author = author.vnode.ctx ?? author.parent) {
    const file = author.type.__file;
    if (file?.includes("/") && !LIBRARY.test(file) && !/\/packages\/components\//.test(file))
      places.push([file, 0, 0, "file"]);
  }
  return places;
}

function places(element) {
  if (!element) return [];
  if (!placesOf.has(element)) {
    const fiber = reactPart(element, "Fiber");
    const found = fiber
      ? reactPlaces(fiber)
      : element.__vueParentComponent
        ? vuePlaces(element)
        : places(element.parentElement);
    placesOf.set(
      element,
      found.filter((place, index) => found.findIndex((other) => other[0] === place[0]) === index),
    );
  }
  return placesOf.get(element);
}

// Whether React's state has one of these texts in a record of some collection. Null on a page without React.
function stateHolds(texts) {
  let root = [...document.body.querySelectorAll("*")].map((element) => reactPart(element, "Fiber")).find(Boolean);
  if (!root) return null;
  while (root.return) root = root.return;
  const wanted = new Set(texts.map((text) => text.toLowerCase()));
  const visited = new Set();
  const holds = (value, depth) => {
    if (typeof value === "string") return depth > 1 && wanted.has(value.toLowerCase());
    if (!value || typeof value !== "object" || value instanceof Node || value.$$typeof || depth > 8 || visited.has(value)) return false;
    visited.add(value);
    const parts = value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);
    return parts.some((part) => holds(part, depth + (Array.isArray(value) ? 2 : 1)));
  };
  for (const fibers = [root.stateNode.current]; fibers.length; ) {
    const fiber = fibers.pop();
    for (let hook = fiber.memoizedState; hook; hook = hook.next) if (hook.queue && holds(hook.memoizedState, 0)) return true;
    fibers.push(...[fiber.child, fiber.sibling].filter(Boolean));
  }
  return false;
}
