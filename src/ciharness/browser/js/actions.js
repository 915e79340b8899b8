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
    const isOtherControl = inner && inner !== element && element.contains(inner) && !element.matches(CANDIDATE);
    return (element.contains(hit) && !isOtherControl) || hit?.closest("label")?.control === element;
  });
}

// Where to click. A toast or tooltip in the way would pass, so the click is then sent to the element itself.
function aim(element) {
  let point = pointOn(element);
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

function setNatively(input, value) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(input), "value").set.call(input, value);
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

// The value behind a library's option, which the DOM does not hold.
function optionValue(option) {
  const vue = option.__vueParentComponent?.props;
  const value = option.dataset.value ?? vue?.value ?? vue?.node?.value ?? reactPart(option, "Fiber")?.return?.key;
  return typeof value === "object" || value === undefined ? "" : String(value);
}

const usable = (element) =>
  shown(element) && !/disabled/.test(classOf(element)) && element.getAttribute("aria-disabled") !== "true";

function choicesOf(element) {
  if (element.localName === "select") {
    return [...element.options]
      .filter((option) => !option.disabled)
      .map((option) => ({
        ref: refOf(option),
        label: tidy(option.text),
        value: option.value,
        chosen: option.selected,
      }));
  }
  const popups = [...document.querySelectorAll(`${POPUP},[role=listbox]`)].filter(
    (popup) => shown(popup) && popup.getBoundingClientRect().width > 0,
  );
  const columns = popups.flatMap((popup) => [...popup.querySelectorAll(".el-cascader-menu,.ant-cascader-menu")]);
  const options = (columns.length ? columns.slice(-1) : popups).flatMap((popup) => [...popup.querySelectorAll(OPTION)]);
  return [...new Set(options)]
    .filter((option) => usable(option) && option.getBoundingClientRect().width > 0)
    .slice(0, 30)
    .map((option) => ({
      ref: refOf(option),
      label: tidy(option.textContent),
      value: optionValue(option),
      chosen: option.getAttribute("aria-selected") === "true" || /selected/.test(classOf(option)),
    }));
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
  async aim(element, starts) {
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
    while (!shown(host)) host = host.parentElement;
    host.scrollIntoView({ block: "nearest", behavior: "instant" });
    return centre(host.getBoundingClientRect());
  },
  click: (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, view: window })),
  clickNothing() {
    document.activeElement?.blur();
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
    else getSelection().selectAllChildren(input);
    return input.getRootNode().activeElement === input;
  },
  blur: () => document.activeElement?.blur(),
  set: (element, value) => setNatively(innerInput(element), value),
  choices: (element) => choicesOf(element),
  choose(option) {
    const select = option.closest("select");
    select.selectedIndex = option.index;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  },
  cells: () =>
    [...document.querySelectorAll(CELL)]
      .filter(usable)
      .map((cell) => ({
        ref: refOf(cell),
        label: tidy(cell.textContent),
        value: "",
        chosen: /current|selected/.test(classOf(cell)),
      })),
  popupButton: () =>
    refOf(
      [
        ...document.querySelectorAll(
          ".ant-picker-ok button,.el-picker-panel__footer button:last-child,.el-time-panel__btn.confirm",
        ),
      ].findLast((button) => shown(button) && !button.disabled),
    ),
  popupOpen: () => [...document.querySelectorAll(POPUP)].some(shown),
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
