// Every timer belongs to the action (or page load) that set it. An action's timers can be fired early, so that a
// delayed effect costs no waiting. Those of earlier actions are held, so that a clock or a poll looks like no effect.
const real = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  frame: window.requestAnimationFrame.bind(window),
  fetch: window.fetch.bind(window),
  now: performance.now.bind(performance),
};
const MOST_REPEATS = 12;
const timers = new Map();
let lastTimerId = 1e6;
let action = 0;
let firingFor = null;
let skipped = 0;
let skippedBeforeAction = 0;

function arm(timer) {
  timer.due = real.now() + skipped + timer.delay;
  const background = timer.action !== action || timer.fired >= MOST_REPEATS;
  timer.held = background && (timer.repeats || timer.delay >= 20);
  if (!timer.held) timer.handle = real.setTimeout(() => fire(timer), timer.delay);
}

function fire(timer) {
  real.clearTimeout(timer.handle);
  timer.fired += 1;
  if (timer.repeats) arm(timer);
  else timers.delete(timer.id);
  firingFor = timer.action;
  try {
    if (typeof timer.run === "function") timer.run.apply(window, timer.args);
    else (0, eval)(String(timer.run));
  } catch (error) {
    reportError(error);
  } finally {
    firingFor = null;
  }
}

function schedule(repeats) {
  return (run, delay, ...args) => {
    const timer = { id: ++lastTimerId, run, args, repeats, fired: 0, action: firingFor ?? action };
    timer.delay = Math.max(0, Number(delay) || 0);
    timers.set(timer.id, timer);
    arm(timer);
    return timer.id;
  };
}

window.setTimeout = schedule(false);
window.setInterval = schedule(true);
window.clearTimeout = window.clearInterval = (id) => {
  real.clearTimeout(timers.get(Number(id))?.handle);
  timers.delete(Number(id));
};

// A debounce reads the clock when it wakes, and goes back to sleep unless the time has passed.
const realDateNow = Date.now;
Date.now = () => realDateNow() + Math.round(skipped);
window.Date = new Proxy(Date, {
  construct: (target, args, as) => Reflect.construct(target, args.length ? args : [target.now()], as),
});

function holdEarlierTimers() {
  action += 1;
  skippedBeforeAction = skipped;
  for (const timer of timers.values()) {
    if (!timer.repeats && timer.delay < 100) continue;
    real.clearTimeout(timer.handle);
    timer.held = true;
  }
}

// The running timer that is due first, if that is within `horizon` ms of skipped time since the action began.
function nextTimer(horizon) {
  let next = null;
  for (const timer of timers.values()) if (!timer.held && (!next || timer.due < next.due)) next = timer;
  return next && next.due - real.now() - skippedBeforeAction <= horizon ? next : null;
}

function skipTo(timer) {
  skipped = Math.max(skipped, timer.due - real.now());
  fire(timer);
}

// Longer ones end sessions, and must not be hurried.
const isRegular = (timer) => timer.delay <= 60000;

function tickHeldTimers() {
  skipped += 1000;
  for (const timer of [...timers.values()]) if (timer.held && isRegular(timer) && timers.has(timer.id)) fire(timer);
}
