// Plain questions about the DOM, with open shadow roots taken as part of the page.
const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
// Tailwind's variants, such as `disabled:opacity-50`, name states that the element need not be in.
const classOf = (element) => {
  const all = element.getAttribute("class") ?? "";
  return /[:[]/.test(all) ? all.split(/\s+/).filter((word) => !/[:[]/.test(word)).join(" ") : all;
};
const parentOf = (node) => node.parentElement ?? node.parentNode?.host ?? null;

function encloses(outer, node) {
  while (node && !outer.contains(node)) node = node.getRootNode().host;
  return Boolean(node);
}

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

// Without the parts that are for a screen of another width.
function textOf(element) {
  const nodes = element.localName === "slot" ? element.assignedNodes({ flatten: true }) : [...element.childNodes];
  const isForOtherScreens = (node) => /(^|[\s:])hidden(\s|$)/.test(node.className) && getComputedStyle(node).display === "none";
  return nodes
    .map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : node instanceof Element && !isForOtherScreens(node) ? textOf(node) : ""))
    .join("");
}

function hash(text) {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (sum * 31 + text.charCodeAt(index)) | 0;
  return sum;
}

// The React components that stand between an element and the one around it, innermost first.
function fibersOf(element) {
  const fibers = [];
  for (let fiber = reactPart(element, "Fiber"); fiber; fiber = fiber.return) {
    if (fibers.length && typeof fiber.type === "string") break;
    fibers.push(fiber);
  }
  return fibers;
}

const propsOf = (element) => fibersOf(element).map((fiber) => fiber.memoizedProps ?? {});
