// Calendars of shadcn/ui, whether they stand on the page or a button opens one.
const isoDay = (date) =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, "0")).join("-");

function dayOf(cell) {
  const written = cell.closest("td[data-day]")?.dataset.day ?? cell.title;
  if (/^\d{4}-\d\d-\d\d$/.test(written)) return written;
  const date = propsOf(cell).find((props) => props.date?.getFullYear)?.date;
  return date ? isoDay(date) : "";
}

const isChosenDay = (cell) => cell.closest("[aria-selected=true]") !== null;
const isOtherMonth = (cell) => cell.matches("[data-outside] *,.day-outside,.rdp-day_outside");

function modeAmong(children, depth) {
  const parts = [children].flat().filter((child) => child?.props);
  if (parts.length > 3 || !depth) return "";
  const modes = parts.map(({ props }) => (/^(single|range|multiple)$/.test(props.mode) ? props.mode : modeAmong(props.children, depth - 1)));
  return modes.find(Boolean) ?? "";
}

// Nothing in the markup tells a date's button from another that opens a popover. What React would put in it does.
function calendarMode(element) {
  if (element.matches(CALENDAR)) return propsOf(element).find((props) => props.mode)?.mode ?? "single";
  if (element.getAttribute("aria-haspopup") !== "dialog") return "";
  const chain = propsOf(element);
  if (!chain.some((props) => "__scopePopper" in Object(props))) return "";
  const popover = chain.find((props) => Array.isArray(props.children) && props.children.some((child) => child?.props?.asChild));
  return modeAmong(popover?.children, 3);
}
