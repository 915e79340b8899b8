// Waiting until an action has had all its effects, and no longer.
const DECORATION = /hover|focus|ripple|wave|press|enter|leave|appear|motion|loading/i;
const QUIET_FRAMES = 2;
const MOST_FRAMES = 40;
let mutations = 0;
let target = null;
let restyled = new Map();
let scrolls = new Map();
let restless = false;
const alwaysMoving = new WeakSet();
let moved = new Map();

new MutationObserver((records) => {
  for (const record of records) {
    const node = record.target;
    if (alwaysMoving.has(node)) continue;
    mutations += 1;
    moved.set(node, (moved.get(node) ?? 0) + 1);
    if (record.type !== "attributes" || restyled.size > 500) continue;
    if (!restyled.has(node)) restyled.set(node, new Map());
    if (!restyled.get(node).has(record.attributeName)) restyled.get(node).set(record.attributeName, record.oldValue);
  }
}).observe(document, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });

const nextFrame = () => new Promise((resolve) => {
  const fallback = real.setTimeout(resolve, 100);
  real.frame(() => (real.clearTimeout(fallback), resolve()));
});
const nextTask = () => new Promise((resolve) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = resolve;
  channel.port2.postMessage(0);
});

function finishAnimations() {
  const ending = document.getAnimations().filter((animation) => animation.playState === "running" && Number.isFinite(animation.effect?.getComputedTiming().endTime));
  for (const animation of ending) animation.finish();
  return ending.some((animation) => animation.effect.target?.closest(`${LAYER},${POPUP},[class*=enter],[class*=leave],[class*=appear],[class*=motion]`));
}

function begin(element) {
  holdEarlierTimers();
  target = element;
  events = [];
  pending = 0;
  pendingSince += 1;
  restyled = new Map();
  scrolls = new Map([document.scrollingElement, ...document.querySelectorAll("main,[class*=scroll],[class*=content],[class*=main]")].map((node) => [node, node.scrollTop + node.scrollLeft]));
}

// Ends when nothing has moved for a few frames, no request is under way and no timer is due within `horizon`.
async function becomeQuiet(horizon, patience, quietFrames = QUIET_FRAMES) {
  const giveUp = real.now() + patience;
  let skips = 0;
  moved = new Map();
  for (let quiet = 0, frames = 0; quiet < quietFrames && real.now() < giveUp; ) {
    const seen = mutations;
    await nextFrame();
    await nextTask();
    let busy = finishAnimations() || mutations !== seen;
    for (let timer; !pending && !(busy && frames < 3) && skips < 80 && (timer = nextTimer(horizon)); skips++) {
      skipTo(timer);
      await nextTask();
      busy ||= mutations !== seen;
    }
    quiet = busy || pending ? 0 : quiet + 1;
    if (pending || ++frames < MOST_FRAMES) continue;
    for (const [node, times] of moved) if (times > MOST_FRAMES / 4) alwaysMoving.add(node);
    restless = true;
    return;
  }
}

// Whether the action changed how the control itself looks, or how something else does.
function restyling() {
  const plain = (name, value) => (name === "class" ? (value ?? "").split(/\s+/).filter((word) => word && !DECORATION.test(word)).sort().join() : name === "style" ? value || "" : value);
  let own = false;
  for (const [node, attributes] of restyled) {
    if (!node.isConnected || alwaysMoving.has(node) || node.closest(`${TOOLTIP},${TOAST},${POPUP},head,[class*=wave],[class*=Ripple],.el-scrollbar__bar`)) continue;
    const changed = [...attributes].filter(([name, old]) => !/describedby|tabindex|^value$/.test(name) && plain(name, old) !== plain(name, node.getAttribute(name)));
    if (!changed.length) continue;
    const near = target && (target.contains(node) || (node.contains(target) && tidy(node.textContent) === tidy(target.textContent)));
    if (!near) return "page";
    own = true;
  }
  return own ? "own" : "";
}

function outcome(horizon) {
  if ([...scrolls].some(([node, offset]) => node.isConnected && node.scrollTop + node.scrollLeft !== offset)) note("scroll");
  return { screen: readScreen(), events, restyled: restyling(), waiting: pending > 0, delayed: nextTimer(horizon) !== null, background: heldTimers().length > 0, restless: restless || streams > 0 };
}
