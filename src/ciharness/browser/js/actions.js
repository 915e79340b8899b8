// The half of each gesture that happens inside the page. The real mouse and keyboard do the rest.
const shown = (element) =>
  element.checkVisibility({ visibilityProperty: true }) && element.getBoundingClientRect().height > 0;
const centre = (box) => [box.left + box.width / 2, box.top + box.height / 2];

function pointOn(element) {
  const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
  const points = [centre(box), [box.left + Math.min(6, box.width / 2), centre(box)[1]], [box.right - 3, box.top + 3]];
  return points.find(([x, y]) => {
    const hit = element.getRootNode().elementFromPoint(x, y);
    const inner = hit?.closest(CANDIDATE);
    const isOtherControl = inner && inner !== element && element.contains(inner) && (!element.matches(CANDIDATE) || element.matches(`a,div[role=button]`) && element.childElementCount > 0 && tidy(inner.textContent) !== tidy(element.textContent));
    const isSlotted = hit && element.querySelector("slot") && element.getRootNode().host?.contains(hit);
    return (element.contains(hit) && !isOtherControl) || isSlotted || hit?.closest("label")?.control === element;
  });
}

// Where to click. A toast or tooltip in the way would pass, so the click is then sent to the element itself.
function aim(element) {
  // At the window's edge only a corner may show, and a card that rises under the mouse slips away from that.
  const [x, y] = centre(element.getBoundingClientRect());
  let point = x >= 0 && x < innerWidth && y >= 0 && y < innerHeight && pointOn(element);
  if (!point) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    point = pointOn(element);
  }
  if (point) return { point };
  const cover = document.elementFromPoint(...centre(element.getBoundingClientRect()));
  if (!cover || cover.closest(`${TOAST},${TOOLTIP},${POPUP}`)) return { direct: true };
  const blank = cover.contains(element)
    ? getComputedStyle(element).pointerEvents === "none"
    : !tidy(cover.textContent) && !cover.closest(CANDIDATE);
  return { cover: cover.cloneNode().outerHTML.slice(0, 120), blank };
}

// Whether the mouse is over something that answers when it leaves, which would pass for the effect of the next click.
const leavesListener = (element) =>
  !element.closest(`${LAYER},${POPUP}`) &&
  [...document.querySelectorAll(":hover")].some(
    (node) => !encloses(node, element) && node.isConnected && (listensTo(node, "mouseleave") || listensTo(node, "mouseout")),
  );

// Radix opens on the press, and selects on the release.
function clickDirectly(element) {
  const options = { bubbles: true, cancelable: true, composed: true, view: window, pointerType: "mouse" };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    element.dispatchEvent(new (type.startsWith("pointer") ? PointerEvent : MouseEvent)(type, options));
}

function setNatively(input, value) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(input), "value").set.call(input, value);
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

async function answerTo(url, options) {
  try {
    const response = await real.fetch(url, options);
    return { status: response.status, text: (await response.text()).slice(0, 4e6) };
  } catch (error) {
    return { status: 0, text: String(error) };
  }
}

const api = {
  async settle(_, horizon, further, patience) {
    return outcome(further, await becomeQuiet(horizon, patience));
  },
  quiet: (_, horizon, frames) => becomeQuiet(horizon, 5000, frames),
  read: () => readScreen(),
  begin: (element) => begin(element),
  tick() {
    begin(null);
    tickHeldTimers();
  },
  async aim(element, starts, mayLeave) {
    if (mayLeave && leavesListener(element)) return { leaves: true };
    let where = aim(element);
    if (where.cover) {
      await becomeQuiet(0, 1000, 6); // It may still be sliding in.
      where = aim(element);
    }
    if (starts) begin(element);
    return where;
  },
  hoverPoint(element) {
    let host = element;
    while (!shown(host)) host = parentOf(host);
    host.scrollIntoView({ block: "nearest", behavior: "instant" });
    return centre(host.getBoundingClientRect());
  },
  click: (element) => clickDirectly(element),
  clickNothing() {
    focused()?.blur();
    for (const type of ["pointerdown", "mousedown", "mouseup", "click"])
      document.body.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  },
  clear(element) {
    const cross = element.querySelector("[class*=clear],[class*=close]");
    for (const type of ["mousedown", "click"])
      cross?.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true }));
  },
  back: () =>
    new Promise((resolve) => {
      addEventListener("popstate", () => resolve(), { once: true });
      real.setTimeout(resolve, 500);
      history.back();
    }),
  stayInTab: (element) => element.removeAttribute("target"),
  focus(element) {
    const input = innerInput(element) ?? element;
    input.focus();
    if (input.select) input.select();
    else if (input.isContentEditable) getSelection().selectAllChildren(input);
    return input.getRootNode().activeElement === input;
  },
  focusInput(element, position) {
    const input = element.querySelectorAll("input:not([type=hidden],[readonly])")[position];
    input?.focus();
    input?.select();
    return Boolean(input);
  },
  async sliderValue(element) {
    await nextTask();
    return Number(element.getAttribute("aria-valuenow"));
  },
  blur: () => focused()?.blur(),
  set: (element, value) => setNatively(innerInput(element), value),
  choices: (element) => choicesOf(element),
  choose(option) {
    const select = option.closest("select");
    select.selectedIndex = option.index;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  },
  cells: (element) => cellsOf(element),
  shownDays,
  monthButton: (element, forward) => refOf(monthButton(element, forward)),
  popupButton: () =>
    refOf(
      [
        ...document.querySelectorAll(
          ".ant-picker-ok button,.el-picker-panel__footer button:last-child,.el-time-panel__btn.confirm",
        ),
      ].findLast((button) => shown(button) && !button.disabled),
    ),
  closingKey: (_, ref) => closingKey(elements.get(ref)),
  stateHolds: (_, texts) => stateHolds(texts),
  // Whether the tab names a panel that is not there, though those of its neighbours are.
  lacksPanel(tab) {
    const panel = (each) => document.getElementById(each.getAttribute("aria-controls"));
    const tabs = [...(tab.closest("[role=tablist]")?.querySelectorAll("[role=tab]") ?? [])];
    return tab.hasAttribute("aria-controls") && !panel(tab) && tabs.some(panel);
  },
  held: () => heldCollections(),
  hasAnchor: (_, name) => Boolean(document.getElementById(name) ?? document.getElementsByName(name)[0]),
  element: (element) => element,
  saveStorage: () => [{ ...localStorage }, { ...sessionStorage }],
  restoreStorage(_, saved) {
    [localStorage, sessionStorage].forEach((storage, index) => {
      storage.clear();
      for (const [key, value] of Object.entries(saved[index])) storage.setItem(key, value);
    });
  },
  scrollDown() {
    for (const node of [
      document.scrollingElement,
      ...document.querySelectorAll("main,[class*=scroll],[class*=content],[class*=overflow],[style*=overflow],[class*=list]"),
    ])
      node.scrollTo({ top: 1e5, behavior: "instant" });
  },
  locate(element) {
    const marked = element.closest("[data-testid]");
    return { places: places(element), testid: marked?.dataset.testid ?? "", tag: element.localName };
  },
  authors: (_, refs) => refs.map((ref) => places(elements.get(ref)).map((place) => place[0])),
  mark(element) {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const box = element.getBoundingClientRect();
    const frame = Object.assign(document.createElement("div"), { id: "ciharness-mark", popover: "manual" });
    frame.style.cssText = `position:fixed;margin:0;padding:0;background:none;pointer-events:none;border:3px solid #e11d48;border-radius:4px;inset:${box.top - 6}px auto auto ${box.left - 6}px;width:${box.width + 6}px;height:${box.height + 6}px`;
    document.documentElement.append(frame);
    frame.showPopover();
  },
  unmark: () => document.getElementById("ciharness-mark")?.remove(),
  download: (_, url) => answerTo(url),
  post: (_, url, body) =>
    answerTo(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }),
};

Object.defineProperty(window, "__ciharnessRef", { value: refOf });

// A ref of 0 is no element; one that has left the page gives "gone".
Object.defineProperty(window, "__ciharness", {
  value: async (name, ref, args) => {
    const element = ref ? elements.get(ref) : null;
    if (ref && !element?.isConnected) return '"gone"';
    const result = await api[name](element, ...args);
    return result instanceof Element
      ? result
      : JSON.stringify(result ?? null, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  },
});
