// What React holds, which is the only store of an app that has no database.

const MOST_HELD = 300;

function* mountedFibers() {
  let root;
  for (const element of document.body?.querySelectorAll("*") ?? []) if ((root = reactPart(element, "Fiber"))) break;
  while (root?.return) root = root.return;
  for (const fibers = root?.stateNode?.current ? [root.stateNode.current] : []; fibers.length; ) {
    const fiber = fibers.pop();
    yield fiber;
    fibers.push(...[fiber.sibling, fiber.child].filter(Boolean));
  }
}

// Whether the state has one of these texts in a record of some collection. Null on a page without React.
function stateHolds(texts) {
  const wanted = new Set(texts.map((text) => text.toLowerCase()));
  const visited = new Set();
  const holds = (value, depth) => {
    if (typeof value === "string") return depth > 1 && wanted.has(value.toLowerCase());
    if (!value || typeof value !== "object" || value instanceof Node || value.$$typeof || depth > 8 || visited.has(value)) return false;
    visited.add(value);
    const parts = value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);
    return parts.some((part) => holds(part, depth + (Array.isArray(value) ? 2 : 1)));
  };
  const fibers = [...mountedFibers()];
  for (const fiber of fibers)
    for (let hook = fiber.memoizedState; hook; hook = hook.next) if (hook.queue && holds(hook.memoizedState, 0)) return true;
  return fibers.length ? false : null;
}

const isPlain = (value) => value?.constructor === Object && !value.$$typeof;
const isEntity = (value) => isPlain(value) && /string|number/.test(typeof value.id);

// One level of cells. A list becomes a list of the texts in it.
function flattened(record, prefix = "", depth = 0) {
  return Object.entries(record).flatMap(([name, value]) => {
    if (value instanceof Date) return [[prefix + name, value.toJSON()]];
    if (isPlain(value)) return depth < 2 ? flattened(value, `${prefix}${name}_`, depth + 1) : [];
    if (Array.isArray(value)) {
      const parts = value.slice(0, 50).flatMap((part) => (isPlain(part) ? Object.values(part) : [part]));
      return [[prefix + name, parts.filter((part) => /string|number/.test(typeof part))]];
    }
    if (typeof value === "string") return [[prefix + name, value.slice(0, 2000)]];
    return value === null || /number|boolean|undefined/.test(typeof value) ? [[prefix + name, value ?? null]] : [];
  });
}

// Each array of records with ids, named after the hook that holds it. `derived` has those that were worked out or
// handed down, such as the rows of a constant.
function heldCollections() {
  const found = { state: {}, derived: {} };
  const visited = new Set();
  const search = (value, name, into, depth) => {
    if (!(Array.isArray(value) || isPlain(value)) || visited.has(value) || depth > 3) return;
    visited.add(value);
    if (Array.isArray(value) && value.length && value.every(isEntity)) {
      if (value.length <= MOST_HELD && !(name in into)) into[name] = value.map((record) => Object.fromEntries(flattened(record)));
    } else if (name.split(".").at(-1) !== "current") {
      for (const [key, part] of Object.entries(value).slice(0, 40)) search(part, `${name}.${key}`, into, depth + 1);
    }
  };
  const components = [...mountedFibers()].filter((fiber) => typeof fiber.type === "function");
  for (const isState of [true, false]) {
    for (const fiber of components) {
      let place = 0;
      for (let hook = fiber.memoizedState; hook; hook = hook.next, place++)
        if (Boolean(hook.queue) === isState)
          search(hook.memoizedState, `${fiber.type.name}.${place}`, isState ? found.state : found.derived, 0);
    }
  }
  for (const fiber of components.filter((each) => hasOwnKey(each.key))) {
    const record = Object.values(fiber.memoizedProps ?? {}).find((prop) => isEntity(prop) && String(prop.id) === fiber.key);
    const records = record && (found.derived[fiber.type.name] ??= []);
    if (records?.length < MOST_HELD) records.push(Object.fromEntries(flattened(record)));
  }
  return found;
}
