// What counts as a control, of which kind it is, and what it is called and holds.
const overrides = new CSSStyleSheet();
// Without a GPU, a blurred backdrop makes every frame slow.
overrides.replaceSync(`${DEVTOOLS} { display: none !important } * { backdrop-filter: none !important }`);
document.adoptedStyleSheets.push(overrides);

const innerInput = (element) =>
  element.matches("input,textarea,select") ? element : element.querySelector("input:not([type=hidden]),textarea");
const isRadix = (element) => element.matches("[data-state],[data-radix-collection-item]");
// Whether a select or a picker that is a button shows a request to choose, and no choice.
const isUnset = (element) =>
  element.hasAttribute("data-placeholder") ||
  (element.getAttribute("aria-haspopup") === "dialog" &&
    (calendarMode(element) ? !/\d/.test(element.textContent) : /(\.\.\.|…)\s*$|^\s*(select|choose|请?选择)/i.test(element.textContent)));
const isToggleInput = (element) => element?.type === "checkbox" || element?.type === "radio";

function toggleKind(element) {
  const signs = `${classOf(element)} ${element.getAttribute("role")} ${innerInput(element)?.type}`;
  return /radio|segmented/i.test(signs) ? "radio" : "checkbox";
}

function markedKind(element) {
  if (element.matches(PICKER) || calendarMode(element)) return "picker";
  if (element.matches(SELECT)) return "select";
  if (element.matches(TOGGLE) || isToggleInput(element)) return toggleKind(element);
  if (element.matches(SORT)) return "sort";
  if (element.matches(TAB)) return "tab";
  if (element.matches(SLIDER)) return element.matches(STEPPER) ? "text" : "slider";
  if (element.matches("a[href]")) return /^(#|javascript:.*|)$/.test(element.getAttribute("href")) ? "button" : "link";
  if (element.matches(MENU_ITEM)) return element.querySelector("a[href],.el-sub-menu__title,button") ? null : "button";
  if (element.matches(BUTTON) && element.closest("th[aria-sort]")?.textContent === element.textContent) return "sort";
  if (element.matches(BUTTON)) return element.localName === "span" && element.querySelector("button") ? null : "button";
  if (element.localName === "select") return "select";
  if (element.type === "file") return "file";
  if (element.type === "range") return "slider";
  if (element.matches("input[role=combobox][readonly]")) return "select";
  return element.matches(`${STEPPER},input,textarea`) || element.isContentEditable ? "text" : null;
}

// `pointer` is whether this is the outermost element of an area with a pointer cursor.
function kindOf(element, pointer) {
  if (element.role === "button" && element.matches(FURNITURE)) return null;
  // What is there to be dragged has a button's role, whether or not a click means anything.
  if (element.matches(DRAG_HANDLE)) return listensTo(element, "click") ? "pointer" : null;
  if (element.matches(CANDIDATE)) return markedKind(element);
  const control = element.localName === "label" && element.control;
  if (control && control.matches(TOGGLE) && isForScreenReaders(control, getComputedStyle(control))) return toggleKind(control);
  if (isToggleInput(control) && control.offsetWidth <= 1) {
    return control.closest(TOGGLE) ? null : toggleKind(control); // The library's widget is the control.
  }
  if (
    listensTo(element, "dblclick") &&
    !element.matches(`${ROW},td,th,html,body`) &&
    element.childElementCount < 3 &&
    element.parentElement !== document.body
  )
    return "double-click";
  if (UNCLICKABLE.test(element.tagName)) return null;
  const handled = element.hasAttribute("onclick") || (element.localName === "a" && listensTo(element, "click"));
  if (element.localName === "th" && element.hasAttribute("aria-sort") && !element.querySelector(CANDIDATE))
    return "sort";
  if (!pointer && !handled) return null;
  const inner = element.querySelector(CANDIDATE);
  if (
    inner &&
    (tidy(inner.textContent) === tidy(element.textContent) || isToggleInput(inner) || element.localName === "th")
  )
    return null;
  if (element.closest(FURNITURE)) return null;
  return element.localName === "th" ? "sort" : "pointer";
}

// The words in the smallest box that holds no other control, as beside a switch or above a slider.
function wordsBeside(element) {
  let box = element;
  for (let steps = 0; steps < 4 && (box = box.parentElement) && !box.matches(`${ROW},td,form,body`); steps++) {
    const others = [...box.querySelectorAll(CANDIDATE)].filter((other) => !element.contains(other) && other.ariaHidden !== "true");
    if (others.length) break;
    const outside = (node) => !node.contains(element) && !element.contains(node) && /\p{L}/u.test(node.textContent);
    const words = [...box.querySelectorAll("label")].find(outside) ?? [...box.querySelectorAll("span,p,h3,h4,div")].find((node) => outside(node) && !node.querySelector("span,p,h3,h4,div"));
    if (words) return words.textContent;
  }
  return "";
}

function labelOf(element) {
  const input = innerInput(element) ?? element;
  const labelledBy = input.getRootNode().getElementById(input.getAttribute("aria-labelledby")?.split(" ")[0]);
  const label = input.labels?.[0] ?? labelledBy ?? element.closest(FORM_ITEM)?.querySelector("label,[class*=label]");
  const own =
    label &&
    [...label.childNodes]
      .filter((node) => node.nodeType !== Node.COMMENT_NODE && !node.matches?.(`select,textarea,${SELECT}`))
      .map((node) => node.textContent)
      .join("");
  const before = element.previousElementSibling;
  const beside = before?.matches("label,span") && !before.querySelector(CANDIDATE) ? before.textContent : "";
  return tidy(own) || input.getAttribute("aria-label") || tidy(beside) || (isRadix(element) ? tidy(wordsBeside(element)) : "");
}

function placeholderOf(element) {
  if (isUnset(element)) return tidy(element.textContent);
  const shown = element.querySelector(
    ".el-select__placeholder.is-transparent,.ant-select-selection-placeholder,.ant-select-placeholder",
  );
  return (
    innerInput(element)?.placeholder ||
    tidy(shown?.textContent) ||
    (element.options?.[0]?.value === "" ? element.options[0].text : "")
  );
}

// The shortest text that a field takes, where its hint or its complaint says so.
function toldLength(element) {
  return element.closest(FORM_ITEM)?.textContent.match(SHORTEST)?.slice(1).find(Boolean);
}

function nameOf(element, isField) {
  const titled = element.getAttribute("aria-label") || element.getAttribute("title");
  if (isField)
    return labelOf(element) || titled || (element.matches(`${TOGGLE},label`) ? tidy(element.textContent) : "");
  // Ant Design puts a space between the two characters of a Chinese button.
  const text = tidy(element.localName === "input" ? element.value : textOf(element)).replace(
    /^([\u4e00-\u9fff]) ([\u4e00-\u9fff])$/,
    "$1$2",
  );
  const icon = element.querySelector("[aria-label],img[alt],[data-icon]");
  return (
    (/[\p{L}\p{N}]/u.test(text) && text) ||
    titled ||
    text ||
    icon?.getAttribute("aria-label") ||
    icon?.alt ||
    icon?.dataset.icon ||
    ""
  );
}

// A library may put the app's test id on a wrapper of the control, or on the input inside it.
function testIdOf(element, isField) {
  const own = element.dataset?.testid ?? (isField ? innerInput(element)?.dataset.testid : undefined);
  if (own) return own;
  const wrapper = element.parentElement?.closest("[data-testid]");
  if (!wrapper) return "";
  if (wrapper.matches(".el-radio-group,.ant-radio-group,.el-checkbox-group,.ant-checkbox-group,[role=radiogroup]"))
    return wrapper.dataset.testid;
  const near =
    [element.parentElement, element.parentElement?.parentElement].includes(wrapper) &&
    !wrapper.matches(`${ROW},form,li`);
  const alone = near && [...wrapper.querySelectorAll(CANDIDATE)].every((other) => element.contains(other));
  return alone && (isField || tidy(wrapper.textContent) === tidy(element.textContent)) ? wrapper.dataset.testid : "";
}

function isChecked(element) {
  // Element leaves its hidden input as the click set it, whatever the app makes of that.
  const radio = element.closest(".el-radio,.el-radio-button");
  if (radio) return radio.matches(".is-checked,.is-active");
  const input = element.control ?? innerInput(element);
  return (
    (element.control ?? element).getAttribute("aria-checked") === "true" ||
    element.classList.contains("is-checked") ||
    Boolean(input?.checked)
  );
}

function valueOf(element, kind) {
  if (kind === "checkbox" || kind === "radio") return isChecked(element) ? "on" : "";
  if (element.localName === "select") return [...element.selectedOptions].map((option) => option.text).join();
  if (isUnset(element)) return "";
  if (element.matches(CALENDAR)) return [...element.querySelectorAll(DAY)].filter(isChosenDay).map(dayOf).join(" ~ ");
  if (kind === "picker" && element.localName === "button") return tidy(element.textContent);
  if (kind === "picker")
    return [...element.querySelectorAll("input")]
      .map((input) => input.value)
      .filter(Boolean)
      .join(" ~ ");
  if (kind === "select")
    return (
      tidy(
        element.querySelector(
          ".el-select__placeholder.is-transparent,.ant-select-selection-placeholder,.ant-select-placeholder",
        )
          ? ""
          : element.matches(".MuiAutocomplete-root")
            ? ""
            : element.textContent,
      ) ||
      (innerInput(element)?.value ?? "")
    );
  return innerInput(element)?.value ?? element.getAttribute("aria-valuenow") ?? tidy(element.textContent);
}

function isDisabled(element, kind) {
  const input = kind === "text" ? innerInput(element) : null;
  return (
    element.matches(
      ":disabled,[aria-disabled=true],[data-disabled=''],.pointer-events-none.opacity-50,.is-disabled,.disabled,.Mui-disabled,[class*=-disabled]:not([class*=':'])",
    ) || Boolean(input?.disabled)
  );
}

// Text that the app itself has coloured or underlined to look like a link.
function looksLikeLink(element) {
  if (element.childElementCount || /(^|\s)(el-|ant-|Mui)/.test(classOf(element))) return false;
  const style = getComputedStyle(element);
  return style.textDecorationLine === "underline" || style.color !== getComputedStyle(parentOf(element)).color;
}

function isActive(element) {
  const marked = (node) =>
    ACTIVE.test(classOf(node).replace(/menu-item-active/g, "")) || // Ant Design's name for one under the mouse.
    node.matches("[aria-selected=true],[aria-pressed=true],[data-active=true],[role=menuitemradio][aria-checked=true],[aria-current]:not([aria-current=false])");
  if (element.matches("[cmdk-item]")) return false; // It marks the item under the mouse as selected.
  return marked(element) || (element.parentElement?.localName === "li" && marked(element.parentElement));
}

// Red text is a complaint where it stands under a field. Elsewhere it may be a loss or an overdue date.
function isAlarm(element) {
  if (element.matches(ALARM)) return true;
  const classes = classOf(element);
  if (/error|invalid/i.test(classes)) return true;
  if (element.matches("button,a")) return false;
  const underField = () => element.previousElementSibling?.matches(`input,textarea,select,${SELECT}`);
  return /(?<!(?:bg|text|border)-)warning|danger/i.test(classes) || (/text-(destructive|red-)/.test(classes) && Boolean(underField()));
}

function iconOf(element) {
  const icon = element.querySelector("svg.lucide");
  return icon ? ([...icon.classList].find((word) => /^lucide-(?!.*-icon$)/.test(word))?.slice(7) ?? "") : "";
}

// Stands for the code that a use of it runs. Rows that one template drew have the same.
function handlerOf(element) {
  const given = propsOf(element).flatMap((props) => [props.onClick, props.onCheckedChange, props.onValueChange, props.onChange]);
  const written = ["onclick", "onchange"].map((name) => element.getAttribute(name)?.replace(/\d+|'[^']*'|"[^"]*"/g, ""));
  return hash([...given, ...written, ...(listeners.get(element) ?? [])].filter(Boolean).join());
}
