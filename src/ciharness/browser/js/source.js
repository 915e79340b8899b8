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
