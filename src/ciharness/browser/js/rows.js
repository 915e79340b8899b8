// What is a row: of a table or a list, or a card among others of its kind.
const NO_CARD = `${FORM_ITEM},.el-row,.ant-row,[class*=form-item],[class*=descriptions],[class*=breadcrumb]`;
const CARD_WORD = /(card|item|(?<!flex-)row|line|entry|tile)(-\d+)?(\s|$)/i;
const MOST_ABREAST = 7;
const MOST_BRANCHES = 3;
// React makes up keys such as ".0", and Ant Design such as "ant-space-item-0".
const hasOwnKey = (key) => typeof key === "string" && !/^\.[^$]*$|-space-item-\d+$/.test(key);

const shapeOf = (element) =>
  `${element.localName}.${classOf(element).split(" ")[0]}>${element.firstElementChild?.localName}`;

// Whether React drew it from an array. Cards that were written out one by one may look alike, but are no rows.
function isMapped(element) {
  return fibersOf(element).some((fiber) => {
    if (!hasOwnKey(fiber.key)) return false;
    const props = fiber.return.memoizedProps;
    return Array.isArray(props) || [props?.children].flat().every((child) => child?.key !== null) && Array.isArray(props?.children);
  });
}

// The same for Vue: whether a `v-for` of the app's own drew it. A library's may draw the parts of one control.
function isLooped(element) {
  let node = element.__vnode;
  let owner = element.__vueParentComponent;
  for (; node && node.key === null && owner?.subTree.el === element; owner = owner.parent) node = owner.vnode;
  const author = node?.ctx?.type.__file;
  if (!author?.includes("/") || LIBRARY.test(author) || node.key === null) return false;
  // A loop stands between two empty texts. Alone, a key may as well be that of a `v-if` or of the router's page.
  const neighbours = [element.previousSibling, element.nextSibling].filter((other) => other?.data !== "");
  const isTwin = (other) => other instanceof Element && shapeOf(other) === shapeOf(element);
  return neighbours.length ? neighbours.every(isTwin) : node.key > MOST_BRANCHES;
}

const isRepeated = (element) => (element.__vnode ? isLooped(element) : isMapped(element));

function textsOutside(element, parts) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const holders = new Set();
  while (holders.size < 2 && walker.nextNode()) {
    const part = walker.currentNode.parentElement.closest(parts);
    if (walker.currentNode.data.trim() && (part === element || !element.contains(part))) holders.add(walker.currentNode.parentElement);
  }
  return holders.size;
}

// It shows something of a thing, as against a chip, an option or a field with its label.
function isRecord(element) {
  if (element.matches(NO_CARD) || element.querySelector("table,form,h1") || element.matches(`${MENU_ITEM},${TAB},${TOGGLE},label`)) return false;
  if (element.querySelector("label") && element.querySelector(`input:not([type=checkbox]),textarea,select,${SELECT},[role=radio]`) && !element.querySelector("h2,h3,h4"))
    return false;
  const texts = textsOutside(element, "button,label");
  if (element.matches(CANDIDATE)) return texts > 1 && element.querySelector("h2,h3,h4,p") !== null;
  return texts > 1 || (texts === 1 && element.querySelector(CANDIDATE) !== null);
}

const isClickable = (element) => element.matches(CANDIDATE) || element.querySelector(CANDIDATE) || listensTo(element, "click");

// A column of a board or a day of an agenda holds the rows, and is none.
function isGroup(element) {
  const inner = [...element.querySelectorAll("div,li,article,a")].filter(
    (node) => node.firstElementChild && isRepeated(node) && isRecord(node),
  );
  const holdsMost = inner.reduce((sum, node) => sum + node.textContent.length, 0) > 0.7 * element.textContent.length;
  return inner.some(isClickable) || holdsMost;
}

// A column that is empty for now is known by the others beside it, or by taking what is dropped on it.
function isColumn(element) {
  const siblings = [...element.parentNode.children];
  const takesDrops = element.querySelector("[data-rfd-droppable-id],[data-rbd-droppable-id]");
  return Boolean(takesDrops) || (siblings.length > MOST_ABREAST ? [element] : siblings).some(isGroup);
}

// One of a few figures side by side, each with its caption.
function isStatistic(element) {
  const other = element.nextElementSibling ?? element.previousElementSibling;
  if (!other || element.parentNode.childElementCount > MOST_ABREAST || element.querySelector(`img,${CANDIDATE}`)) return false;
  const [first, second] = element.parentNode.children;
  const texts = element.innerText.split("\n").map(tidy).filter(Boolean);
  return first.offsetTop === second.offsetTop && texts.length <= 3 && texts.some((text) => /^\W{0,2}\d[\d.,]*\S{0,3}$/.test(text));
}

function isCard(element) {
  const named = element.localName === "article" || CARD_WORD.test(`${classOf(element)} ${element.dataset?.testid ?? ""}`);
  if (!named || element.matches(`${NO_CARD},${CANDIDATE}`) || element.querySelector("table,form")) return false;
  const control = (node) => node.querySelector(CANDIDATE);
  // Panels that each hold a list are no rows, unless the same button stands under each list.
  const listed = element.querySelector("ul");
  if (listed && (!control(element) || control(listed))) return false;
  const mark = (node) => (listed ? control(node)?.textContent : control(node)?.localName);
  const twin = (other) => other && shapeOf(other) === shapeOf(element) && mark(other) === mark(element);
  return Boolean(twin(element.previousElementSibling) || twin(element.nextElementSibling));
}

function isRow(element, within) {
  if (within.calendar || within.toast || element.matches(TOAST)) return false;
  if (element.matches(ROW)) return !element.closest("thead,tfoot") && !element.querySelector("[role=columnheader]");
  if (element.role === "treeitem") return !within.popup;
  if (within.row || within.shell || within.pager || within.control || !element.firstElementChild) return false;
  // Tabs are drawn from an array too, but each is a control of its own.
  if (element.matches(TAB) || element.querySelector(`:scope > :is(${TAB})`)) return false;
  if (element.localName === "li") {
    const isLoneControl = element.childNodes.length === 1 && element.firstElementChild.matches("a,button");
    return !element.matches(MENU_ITEM) && !isLoneControl;
  }
  if (!reactPart(element, "Fiber")) {
    if (element.matches(SPACER)) return isLooped(element.firstElementChild) && isRecord(element);
    if (isCard(element)) return !element.__vnode || !isColumn(element);
    if (!element.__vnode) return false;
  }
  if (!(element instanceof HTMLElement) || !isRepeated(element)) return false;
  return (isCard(element) || (!element.closest("form,[role=radiogroup]") && isRecord(element))) && !isStatistic(element) && !isColumn(element);
}
