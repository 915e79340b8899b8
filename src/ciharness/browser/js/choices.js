// What a select or a picker offers.
const MOST_OPTIONS = 500;

// The value behind a library's option, which the DOM does not hold.
function optionValue(option) {
  const vue = option.__vueParentComponent?.props;
  if (option.matches("[cmdk-item]")) return ""; // Its value is what it is searched by.
  const radix = isRadix(option) ? propsOf(option).find((props) => typeof props.value === "string")?.value : undefined;
  const value = radix ?? option.dataset.value ?? vue?.value ?? vue?.node?.value ?? reactPart(option, "Fiber")?.return?.key;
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
  const own = isRadix(element) && popupOf(element);
  const popups = (own ? [own] : [...document.querySelectorAll(`${POPUP},[role=listbox]`)]).filter(
    (popup) => shown(popup) && popup.getBoundingClientRect().width > 0,
  );
  const columns = popups.flatMap((popup) => [...popup.querySelectorAll(".el-cascader-menu,.ant-cascader-menu")]);
  const options = (columns.length ? columns.slice(-1) : popups).flatMap((popup) => [...popup.querySelectorAll(OPTION)]);
  return [...new Set(options)]
    .filter((option) => usable(option) && option.getBoundingClientRect().width > 0)
    .slice(0, MOST_OPTIONS)
    .map((option) => ({
      ref: refOf(option),
      label: tidy(option.textContent),
      value: optionValue(option),
      chosen: option.matches("[cmdk-item]")
        ? tidy(option.textContent) === tidy(element.textContent)
        : option.matches("[aria-selected=true],[data-state=checked]") || /selected/.test(classOf(option)),
    }));
}

// The pop-up that a control has open, where it says which.
const popupOf = (element) =>
  element.getAttribute("aria-expanded") === "true" ? document.getElementById(element.getAttribute("aria-controls")) : null;

const calendarOf = (element) => (element.matches(CALENDAR) ? element : popupOf(element)?.querySelector(CALENDAR));

function cellsOf(element) {
  const calendar = calendarOf(element);
  const cells = calendar
    ? [...calendar.querySelectorAll(DAY)].filter((day) => !day.disabled && !isOtherMonth(day))
    : [...document.querySelectorAll(CELL)];
  return cells.filter(usable).map((cell) => ({
    ref: refOf(cell),
    label: tidy(cell.textContent),
    value: calendar ? dayOf(cell) : "",
    chosen: calendar ? isChosenDay(cell) : /current|selected/.test(classOf(cell)),
  }));
}

// Those of the month that it shows, whether or not they can be picked.
const shownDays = (element) => [...(calendarOf(element)?.querySelectorAll(DAY) ?? [])].filter((day) => !isOtherMonth(day)).map(dayOf);

function monthButton(element, forward) {
  const way = forward ? "next" : "previous";
  const button = calendarOf(element)?.querySelector(`[name=${way}-month],.rdp-button_${way},[aria-label*="${way} month" i]`);
  return button && !button.disabled && usable(button) ? button : null;
}

// The key that closes the control's open pop-up, if it has one. Escape would close the dialog around most of them too.
function closingKey(element) {
  const own = element && popupOf(element);
  if (own && shown(own) && own.closest(RADIX_POPUP)) return "Escape";
  if ([...document.querySelectorAll(POPUP)].some(shown)) return "Tab";
  return element?.getAttribute("aria-expanded") === "true" && !innerInput(element) ? "Escape" : "";
}
