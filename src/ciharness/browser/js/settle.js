// Waiting until an action has had all its effects, and no longer.
const DECORATION = /hover|focus|ripple|wave|press|enter|leave|appear|motion|loading/i;
const ROW_MARK = /current|highlight/i;
const QUIET_FRAMES = 2;
const MOST_FRAMES = 60;
const MOST_SKIPS = 80;
let mutations = 0;
let target = null;
let targetIcon = "";
let restyled = new Map();
let scrolls = new Map();
let markup = new Map();
let restless = false;
const alwaysMoving = new WeakSet();
let moved = new Map();

let redrawn = false;
let jumpedToTop = false;

const WATCHED = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
const watcher = new MutationObserver((records) => {
  for (const record of records) {
    const node = record.target;
    if (alwaysMoving.has(node)) continue;
    mutations += 1;
    if ([...record.addedNodes].some((added) => added.matches?.(SPINNER))) note("spinner");
    redrawn ||= record.addedNodes.length > 0 && target !== null && !encloses(target, node) && node !== document.body && node !== document.head;
    moved.set(node, (moved.get(node) ?? 0) + 1);
    if (record.type !== "attributes" || restyled.size > 500) continue;
    if (!restyled.has(node)) restyled.set(node, new Map());
    if (!restyled.get(node).has(record.attributeName)) restyled.get(node).set(record.attributeName, record.oldValue);
  }
});
watcher.observe(document, WATCHED);
wrap(Element.prototype, "attachShadow", (call) => {
  const root = call();
  watcher.observe(root, WATCHED);
  return root;
});
// A link to "#" that no script takes over leads to the top of the page.
addEventListener("click", (event) => {
  jumpedToTop ||= !event.defaultPrevented && event.target.closest?.("a")?.getAttribute("href") === "#";
});

// React renders in slices that it posts to itself, and libraries step through a transition frame by frame. Both can
// be under way for a while before the DOM shows it.
let errands = 0;
let framesAsked = 0;
let animatesAlways = false;
const post = MessagePort.prototype.postMessage;
wrap(MessagePort.prototype, "postMessage", (call) => (errands++, call()));
wrap(window, "requestAnimationFrame", (call) => (framesAsked++, call()));
const activity = () => mutations + errands + (animatesAlways ? 0 : framesAsked);

const nextFrame = () =>
  new Promise((resolve) => {
    const fallback = real.setTimeout(resolve, 100);
    real.frame(() => (real.clearTimeout(fallback), resolve()));
  });
const nextTask = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    post.call(channel.port2, 0);
  });

function finishAnimations() {
  const ending = document
    .getAnimations()
    .filter(
      (animation) =>
        animation.playState === "running" && Number.isFinite(animation.effect?.getComputedTiming().endTime),
    );
  for (const animation of ending) animation.finish();
  return ending.some((animation) =>
    animation.effect.target?.closest(`${LAYER},${POPUP},[class*=enter],[class*=leave],[class*=appear],[class*=motion]`),
  );
}

// A message can come and go before the page is read: it came late, or the machine is slow and it counts real time.
let knownToasts = [];
const passingToasts = new Set();
const toastTexts = () =>
  [...document.querySelectorAll(TOAST)]
    .filter((toast) => toast.checkVisibility() && !toast.querySelector(TOAST))
    .map((toast) => tidy(toast.textContent));

function notePassingToasts() {
  for (const text of toastTexts()) if (text && !knownToasts.some((known) => known.includes(text))) passingToasts.add(text);
}

function begin(element) {
  knownToasts = toastTexts();
  passingToasts.clear();
  holdEarlierTimers();
  target = element;
  targetIcon = element ? iconOf(element) : "";
  redrawn = jumpedToTop = false;
  events = [];
  pending = 0;
  pendingSince += 1;
  restyled = new Map();
  const editors = element ? [...document.querySelectorAll(EDITOR)].filter((editor) => !editor.contains(element)) : [];
  markup = new Map(editors.map((editor) => [editor, editor.innerHTML]));
  scrolls = new Map(
    [
      document.scrollingElement,
      ...document.querySelectorAll("main,[class*=scroll],[class*=content],[class*=main]"),
    ].map((node) => [node, node.scrollTop + node.scrollLeft]),
  );
}

// Ends when nothing has moved for a few frames, no request is under way and no timer is due within `horizon`.
async function becomeQuiet(horizon, patience, quietFrames = QUIET_FRAMES) {
  const giveUp = real.now() + patience;
  const askedBefore = framesAsked;
  let skips = 0;
  let frames = 0;
  let seen = activity();
  moved = new Map();
  for (let quiet = 0; quiet < quietFrames && real.now() < giveUp;) {
    const errandsBefore = errands;
    await nextFrame();
    await nextTask();
    const busy = finishAnimations() || activity() !== seen;
    seen = activity();
    if (busy) notePassingToasts();
    for (let timer; !pending && !(busy && frames < 3) && skips < MOST_SKIPS && (timer = nextTimer(horizon)); skips++) {
      if (timer.delay >= 1000) notePassingToasts();
      skipTo(timer);
      await nextTask();
    }
    quiet = busy || pending || activity() !== seen ? 0 : quiet + 1;
    if (pending || (errands !== errandsBefore && !restless && real.now() < giveUp - patience / 3)) continue;
    if (++frames < MOST_FRAMES) continue;
    for (const [node, times] of moved) if (times > MOST_FRAMES / 4) alwaysMoving.add(node);
    animatesAlways ||= framesAsked - askedBefore >= MOST_FRAMES;
    restless = true;
    return true;
  }
  return real.now() < giveUp || restless;
}

// A class that no style sheet names changes nothing. A sheet from another origin cannot be read, and may name it.
function isStyled(names, root) {
  const isForeign = (node) => !(node.href ?? node.src).startsWith(`${location.origin}/`);
  const styles = (node) => (node.href ? !/font/i.test(node.href) : /tailwind|unocss|twind/i.test(node.src));
  if ([...document.querySelectorAll("link[rel=stylesheet],script[src]")].some((node) => isForeign(node) && styles(node)))
    return true;
  const sheets = [...new Set([document, root])].flatMap((each) => [...each.styleSheets, ...each.adoptedStyleSheets]);
  const texts = sheets
    .filter((sheet) => !sheet.href || !isForeign(sheet))
    .map((sheet) => sheet.ownerNode?.textContent || [...sheet.cssRules].map((rule) => rule.cssText).join());
  return names.some((name) => texts.some((text) => text.includes(`.${CSS.escape(name)}`)));
}

function looksDifferent(node, name, old) {
  const now = node.getAttribute(name);
  if (/describedby|tabindex|^value$/.test(name) || ((old || "") === (now || "") && (name === "style" || old === now)))
    return false;
  if (name === "data-state" && /-open$/.test(`${old}`.concat(now === "closed" ? "" : now))) return false; // A tooltip of Radix.
  if (name !== "class") return true;
  const [before, after] = [old, now].map((value) =>
    (value ?? "").split(/\s+/).filter((word) => word && !DECORATION.test(word)),
  );
  const changed = [
    ...before.filter((word) => !after.includes(word)),
    ...after.filter((word) => !before.includes(word)),
  ];
  // A table marks the row that any click lands in, whether or not the button under the mouse works.
  const marksRow = node.matches(ROW) && target?.matches(BUTTON) && changed.every((word) => ROW_MARK.test(word));
  return changed.length > 0 && !marksRow && isStyled(changed, node.getRootNode());
}

const isSliderPart = (node) => target.role === "slider" && target.parentElement?.closest("[data-orientation]")?.contains(node);

// A group of options marks the chosen one, whether or not the app has a use for the choice.
const isGroupPart = (node) => target?.closest(OPTION_GROUP)?.contains(node);

// Whether the action changed how the control itself looks, how its group does, or how something else does.
function restyling() {
  let own = Boolean(target?.isConnected) && iconOf(target) !== targetIcon;
  let group = false;
  for (const [node, attributes] of restyled) {
    if (
      !node.isConnected ||
      alwaysMoving.has(node) ||
      node.closest(`${TOOLTIP},${TOAST},${POPUP},head,[class*=wave],[class*=Ripple],.el-scrollbar__bar`)
    )
      continue;
    if (![...attributes].some(([name, old]) => looksDifferent(node, name, old))) continue;
    const near =
      target &&
      (encloses(target, node) || isSliderPart(node) || (node.contains(target) && tidy(node.textContent) === tidy(target.textContent)));
    if (!near && !isGroupPart(node)) return "page";
    own = true;
    group ||= !near;
  }
  return group ? "group" : own ? "own" : "";
}

function outcome(horizon, rested) {
  if ([...scrolls].some(([node, offset]) => node.isConnected && node.scrollTop + node.scrollLeft !== offset))
    note(jumpedToTop && !document.scrollingElement.scrollTop ? "top" : "scroll");
  if ([...markup].some(([editor, html]) => editor.textContent && editor.innerHTML !== html)) note("edit");
  knownToasts = toastTexts();
  return {
    passing: [...passingToasts].filter((text) => !knownToasts.includes(text)),
    screen: readScreen(),
    events,
    restyled: restyling(),
    redrawn,
    waiting: pending > 0 || !rested,
    delayed: nextTimer(horizon) !== null,
    background: [...timers.values()].some(isRegular),
    restless: restless || streams > 0,
  };
}
