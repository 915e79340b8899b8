// One walk over the visible page gives its text, its controls and the layers (dialogs, menus) that are open.
const MOST_ROWS = 60;
const refs = new WeakMap();
const elements = new Map();
const firstRef = Math.floor(Math.random() * 1e8) * 1e6;
let lastRef = firstRef;
let hoverRules = { sheets: -1, selector: "" };

function refOf(element) {
  if (!element) return 0;
  if (!refs.has(element)) refs.set(element, ++lastRef);
  elements.set(refs.get(element), element);
  return refs.get(element);
}

function revealedByHover(element) {
  if (hoverRules.sheets !== document.styleSheets.length) {
    const selectors = [...document.styleSheets]
      .flatMap((sheet) => {
        try {
          return [...sheet.cssRules].filter(
            (rule) =>
              rule.selectorText?.includes(":hover") &&
              /^(?!none|hidden)./.test(rule.style.display || rule.style.visibility),
          );
        } catch {
          return []; // A sheet from another origin cannot be read.
        }
      })
      .flatMap((rule) => rule.selectorText.split(","))
      .filter((selector) => /:hover[^:]*[\s>]/.test(selector) && !/::|\.(el|ant)-|\(/.test(selector));
    hoverRules = { sheets: document.styleSheets.length, selector: selectors.join().replaceAll(":hover", "") };
  }
  return hoverRules.selector !== "" && element.matches(hoverRules.selector);
}

function headerOf(element) {
  const cell = element.closest("td");
  return cell
    ? tidy(
        cell.closest(".el-table,.ant-table")?.querySelectorAll("thead th")[cell.cellIndex]?.textContent ??
          cell.closest("table").querySelector("tr")?.querySelectorAll("th")[cell.cellIndex]?.textContent,
      )
    : "";
}

// The words around a figure that stands alone, as in a card of statistics or a table's foot.
function captionOf(line) {
  if (!/^\D{0,4}\d[\d., ]*\D{0,6}$/.test(tidy(line.text))) return "";
  let box = elements.get(line.ref);
  const row = box.closest("tbody>tr");
  const marks = (each) => each?.querySelectorAll("[colspan]:not([colspan='1']),th,b,strong").length ?? 0;
  if (row && (row.nextElementSibling || marks(row) <= marks(row.previousElementSibling))) return "";
  const bare = (text) => text.replace(/\s/g, "");
  while (box.parentElement && bare(box.textContent).length <= bare(line.text).length) box = box.parentElement;
  return box.textContent.length > 400 ? "" : tidy(tidy(box.innerText).replace(tidy(line.text), " ")).slice(0, 120);
}

// The direction that a column's heading shows, by its markup or its only icon.
function orderOf(element) {
  const cell = element.closest("th,[role=columnheader]") ?? element;
  const stated = cell.getAttribute("aria-sort") || classOf(cell).match(/(?:^|[\s_-])(asc|desc)(?:ending)?(?:\s|$)/)?.[1];
  if (stated) return stated.startsWith("asc") ? "ascending" : stated.startsWith("desc") ? "descending" : "";
  const icons = [...cell.querySelectorAll("svg,i")].map(classOf).join(" ");
  const up = /[↑▲▴⬆△]/.test(cell.textContent) || /(arrow|chevron|caret|sort)-up(\s|$)/.test(icons);
  const down = /[↓▼▾⬇▽]/.test(cell.textContent) || /(arrow|chevron|caret|sort)-down(\s|$)/.test(icons);
  return up === down || /rotate/.test(icons) ? "" : up ? "ascending" : "descending";
}

function describe(element, kind, within) {
  const isField = !["button", "link", "tab", "sort", "pointer", "double-click"].includes(kind);
  const input = isField ? (element.control ?? innerInput(element) ?? element) : element;
  const ancestors = [];
  for (let node = parentOf(element); node; node = parentOf(node))
    if (node.childElementCount > 1 || node.localName === "form" || node.shadowRoot) ancestors.push(refOf(node));
  const icon = isField ? null : element.querySelector("svg,i");
  const marks = [element.role === "switch" && "is-switch", kind === "picker" && calendarMode(element) === "range" && "is-range"];
  const widget = {
    ref: refOf(element),
    kind,
    tag: element.localName,
    name: nameOf(element, isField).slice(0, 80),
    testid: testIdOf(element, isField),
    id: input.id,
    classes: [classOf(element).slice(0, 200), icon && classOf(icon), icon?.dataset.testid, ...marks].filter(Boolean).join(" "),
    role: isRadix(element) ? (element.role ?? "") : "",
    icon: isField ? "" : iconOf(element),
    handler: within.row ? handlerOf(element) : 0,
    type: isField && input.localName === "button" ? "" : element.matches(CALENDAR) ? "calendar" : (input.type ?? ""),
    ancestors,
    form: refOf(input.form ?? element.closest("form")),
    row: refOf(within.row),
    listing: within.list,
    slot: within.slot,
    cell: element.closest("td,th")?.cellIndex ?? -1,
    disabled: isDisabled(element, kind),
    shell: within.shell,
    pager: within.pager,
    hover: within.hover,
    toast: within.toast,
    files: places(element).map((place) => place[0]),
  };
  if (!isField) {
    const header = element.closest("th,[role=columnheader]");
    return {
      ...widget,
      menu: Boolean(element.closest("[role=menu],[cmdk-item]")),
      href: kind === "link" ? String(element.href) : "",
      active: isActive(element),
      folds: element.matches("[aria-expanded],summary"),
      chip: tidy(element.parentElement?.closest(CHIP)?.textContent.replace(element.textContent, "")).slice(0, 80),
      header: Boolean(header),
      order: within.row ? "" : orderOf(element),
      wired: element.getAttributeNames().some((name) => WIRING.test(name)),
      handled: listensTo(element, "click") || (kind === "pointer" && !within.row && !within.shell && looksLikeLink(element)),
    };
  }
  return {
    ...widget,
    value: valueOf(element, kind),
    field: input.name || (input.nextElementSibling?.matches("[aria-hidden=true][name]") ? input.nextElementSibling.name : ""),
    placeholder: placeholderOf(element) || headerOf(element),
    readonly: kind === "text" && Boolean(input.readOnly),
    header: Boolean(element.closest("thead")),
    type: element.matches(STEPPER) || /numeric|decimal/.test(input.inputMode) ? "number" : element.matches(EDITOR) ? "editor" : widget.type,
    limits: Object.fromEntries(
      ["min", "max", "step", "maxlength", "minlength", "pattern", "accept", "aria-valuemin", "aria-valuemax"]
        .map((name) => [name.replace("aria-value", ""), input.getAttribute(name)])
        .concat([["minlength", kind === "text" && toldLength(element)]])
        .filter((pair) => pair[1]),
    ),
  };
}

function addText(node, within, found) {
  if (!node.data.trim() && !within.block.line) return;
  if (!within.block.line) {
    const element = parentOf(node);
    const zone = within.tooltip
      ? "tooltip"
      : within.popup
        ? "popup"
        : within.toast
          ? "toast"
          : within.shell
            ? "shell"
            : within.code
              ? "code"
              : within.pager
                ? "pager"
                : within.control
                  ? "control"
                  : "";
    within.block.line = {
      text: "",
      ref: refOf(element),
      slot: within.slot,
      row: refOf(within.row),
      zone,
      alarm: within.alarm,
      header: headerOf(element),
      listing: within.list,
    };
    found.lines.push(within.block.line);
  }
  within.block.line.text += (within.block.last === parentOf(node) ? "" : " ") + node.data;
  within.block.last = parentOf(node);
}

const ZONES = [LAYER, TOAST, TOOLTIP, ALARM, RED, CALENDAR, SHELL, PAGER, POPUP, "pre,code,header,[data-fe-stub]"].join();

function enterZones(element, within, found) {
  if (element.matches(LAYER) && !within.popup) found.layers.push(element);
  if (element.dataset?.feStub) found.stubs.push([element.dataset.feStub, refOf(element)]);
  within.popup ||= element.matches(POPUP);
  within.toast ||= element.matches(TOAST);
  within.tooltip ||= element.matches(TOOLTIP) && !element.querySelector(CANDIDATE);
  within.alarm ||= isAlarm(element);
  within.calendar ||= element.matches(CALENDAR);
  within.pager ||= element.matches(PAGER) && !element.querySelector("table,.el-table");
  within.code ||= element.matches("pre,code");
  within.shell ||= element.matches(SHELL) || (element.localName === "header" && element.querySelector("nav") !== null);
}

function isForScreenReaders(element, style) {
  return (
    style.position === "absolute" &&
    element.type !== "file" &&
    ((style.overflow === "hidden" && element.offsetWidth <= 1) || style.clip === "rect(0px, 0px, 0px, 0px)")
  );
}

// A panel that waits beside the window to slide in, or a dialog that waits to fade in.
function isPutAway(element, style) {
  if (style.position !== "fixed" || element.closest(TOAST)) return false;
  if (style.opacity === "0" && style.pointerEvents === "none") return true;
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0 && (box.left >= innerWidth || box.right <= 0 || box.top >= innerHeight || box.bottom <= 0);
}

// A box of no height or width that hides its overflow, as a folded toolbar does. It does not cut off what is positioned
// against something further out.
function foldOf(element, style, outer) {
  const escapes = style.position === "fixed" || (style.position === "absolute" && outer === "static");
  const inherited = escapes ? "" : outer && (style.position === "static" ? outer : "positioned");
  if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display) || element === document.body) return inherited;
  const folded = (style.overflowY !== "visible" && !element.clientHeight) || (style.overflowX !== "visible" && !element.clientWidth);
  return inherited || (folded ? (style.position === "static" ? "static" : "positioned") : "");
}

// A card that can be pressed may have buttons of its own.
function holdsButtons(element, kind, within) {
  if (kind === "button" && element.matches("div") && element.querySelector("button")) return true;
  const isCard = element.childElementCount > 1 || within.row === element;
  return (kind === "link" || kind === "button") && isCard && element.querySelector(BUTTON) !== null;
}

function walk(element, outer, index, found) {
  if (/^(SCRIPT|STYLE|NOSCRIPT|TEMPLATE)$/.test(element.tagName)) return;
  const style = getComputedStyle(element);
  const within = { ...outer, slot: (outer.slot * 31 + index + 1) | 0, pointer: style.cursor === "pointer" };
  if (style.display === "none" || style.visibility === "hidden") {
    if (element.type === "file" && !within.popup && !element.parentNode.querySelector(BUTTON))
      found.controls.push([element, "file", within]);
    if (!outer.hover && !revealedByHover(element)) return;
    within.hover = true;
  }
  if (style.display !== "contents" && !within.hover && !element.checkVisibility()) return;
  if (isForScreenReaders(element, style) || isPutAway(element, style)) return;
  within.fold = within.hover ? "" : foldOf(element, style, outer.fold);
  if (within.fold && element.type !== "file") return [...element.children].forEach((child, position) => walk(child, within, position, found));
  if (element.matches(ZONES)) enterZones(element, within, found);
  if (style.position === "fixed" && !within.toast && !within.popup) found.fixed.push(element);
  if (!style.display.startsWith("inline")) within.block = {};
  if (element.localName === "table") within.table = within.slot;
  if (isRow(element, outer)) {
    const list = element.localName === "tr" ? (outer.table ?? outer.slot) : outer.slot; // Each row may have a body of its own.
    const count = (found.rows.get(list) ?? 0) + 1;
    found.rows.set(list, count);
    if (count > MOST_ROWS) return found.beyond.push(element);
    Object.assign(within, { row: element, list });
  }
  const kind = within.popup || within.control ? null : kindOf(element, within.pointer && !outer.pointer);
  if (kind) {
    found.controls.push([element, kind, { ...within }]);
    within.control = kind !== "pointer" && kind !== "double-click" && !holdsButtons(element, kind, within);
    if (!within.row && kind !== "pointer") within.block = {};
  }
  if (/^(select|textarea)$/.test(element.localName) || (kind === "select" && !within.row)) return;
  if (/^(canvas|svg|img|iframe)$/.test(element.localName)) found.pictures.push(element);
  if (element.localName === "iframe") found.frames += 1;
  let position = 0;
  for (const node of [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])]) {
    if (node.nodeType === Node.ELEMENT_NODE) walk(node, within, position++, found);
    else if (node.nodeType === Node.TEXT_NODE && !within.hover) addText(node, within, found);
  }
}

function topAt(x, y) {
  return document.elementsFromPoint(x, y).find((element) => !element.closest(`${TOAST},${POPUP},.ant-tooltip`));
}

function isOnTop(element) {
  const box = element.getBoundingClientRect();
  const middle = (from, to, most) => (Math.max(from, 0) + Math.min(to, most)) / 2;
  return (
    box.width > 0 &&
    encloses(element, topAt(middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight)))
  );
}

// The layers that take clicks, outermost first, and whether the page below them is out of reach.
function openLayers(found) {
  const holds = (layer) => found.controls.some(([element]) => encloses(layer, element));
  const covers = (element) => element.offsetWidth >= innerWidth * 0.95 && element.offsetHeight >= innerHeight * 0.95;
  const isApp = (element) =>
    found.controls.every(([control]) => encloses(element, control)) && !element.querySelector(LAYER);
  const corner = topAt(3, innerHeight - 3);
  const veil =
    document.querySelector("dialog:modal") ??
    found.fixed.findLast((element) => covers(element) && element.contains(corner) && !isApp(element));
  const marked = found.layers.filter((layer) => (holds(layer) || layer.matches(POPOVER)) && (!veil || isOnTop(layer)));
  const plain = veil
    ? found.fixed.filter(
        (element) =>
          holds(element) &&
          isOnTop(element) &&
          !marked.some((layer) => element.contains(layer) || layer.contains(element)),
      )
    : [];
  // A menu of Radix has no backdrop. It turns off the clicks of all else.
  const shut = document.body?.style.pointerEvents === "none" && marked.length > 0;
  return { layers: [...plain, ...marked], modal: Boolean(veil) || shut };
}

function storageDigest() {
  try {
    return JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie]);
  } catch {
    return ""; // An error page has no storage.
  }
}

// Vue's router warns of an unknown address before its guards run, and a guard may then add the route.
function isRouted() {
  const router = document.querySelector("[data-v-app]")?.__vue_app__?.config.globalProperties.$router;
  return router?.currentRoute.value.matched.length > 0;
}

function readScreen() {
  elements.clear();
  const found = {
    lines: [],
    controls: [],
    layers: [],
    fixed: [],
    stubs: [],
    pictures: [],
    beyond: [],
    rows: new Map(),
    frames: 0,
  };
  const start = { slot: 0, list: 0, block: {}, shell: false, pager: false, hover: false, toast: false, alarm: false };
  if (document.body) walk(document.body, start, 0, found);
  const { layers, modal } = openLayers(found);
  const layerOf = (element) => refOf(layers.findLast((layer) => encloses(layer, element)));
  const sized = ([element, kind, within]) =>
    within.hover ||
    kind === "file" ||
    (element.getBoundingClientRect().width > 1 &&
      !element.matches("input[aria-hidden=true],select[aria-hidden=true],textarea[aria-hidden=true],li[aria-hidden=true] *"));
  const overlay = document.querySelector("vite-error-overlay")?.shadowRoot;
  const storage = storageDigest();
  return {
    url: location.href,
    document: firstRef,
    title: document.title,
    routed: isRouted(),
    modal,
    layers: layers.map(refOf),
    stubs: found.stubs,
    lines: found.lines
      .map((line) => ({
        ...line,
        text: tidy(line.text).slice(0, 2000),
        caption: captionOf(line),
        layer: layers.length ? layerOf(elements.get(line.ref)) : 0,
      }))
      .filter((line) => line.text),
    widgets: found.controls
      .filter(sized)
      .map(([element, kind, within]) => ({ ...describe(element, kind, within), layer: layerOf(element) })),
    storage: storage.length > 20000 ? String(hash(storage)) : storage,
    focus: focused()?.matches("input,textarea,select") ? refOf(focused()) : 0,
    pictures: found.pictures.filter((picture) => picture.getBoundingClientRect().width > 80).length,
    frames: found.frames,
    rows_beyond: found.beyond.length,
    text_beyond: found.beyond
      .map((row) => [...row.children].map((cell) => cell.textContent).join(" "))
      .join("\n")
      .slice(0, 1e6),
    build_error: overlay
      ? [".message", ".file", ".frame"].map((part) => overlay.querySelector(part)?.textContent ?? "").join("\n")
      : "",
  };
}
