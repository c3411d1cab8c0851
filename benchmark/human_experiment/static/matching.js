"use strict";

const PAUSE_SECONDS = 0.75;
const SLIP = 40; // After the keys were used, the pointer must move this many pixels to take over again.
const MOST_SKIPPED = 2; // A showing that skips more of its 15 frames does not count as seen.
const RATE_TOLERANCE = 0.05;

// The pointer's offset from the centre sets the velocity. Speed grows with its square, so that slow
// motion can be set finely. Arrow keys move the same offset.
function listenForVelocity(stage, signal) {
  const setting = { offset: [0, 0], velocity: [0, 0], moved: false };
  const set = (x, y) => {
    const shrink = Math.max(1, Math.hypot(x, y));
    setting.offset = [x / shrink, y / shrink];
    setting.velocity = setting.offset.map((part) => DESIGN.fastest * part * Math.hypot(...setting.offset));
    setting.moved = true;
    stage.parentElement?.querySelector("#hand").setAttribute("d", `M0 0L${setting.offset.join(" ")}`);
  };
  let pointer = null, keyed = false;
  stage.addEventListener("pointermove", ({ clientX, clientY }) => {
    pointer ??= [clientX, clientY];
    if (keyed && Math.hypot(clientX - pointer[0], clientY - pointer[1]) < SLIP) return;
    [pointer, keyed] = [[clientX, clientY], false];
    const reach = 0.45 * Math.min(innerWidth, innerHeight);
    set((clientX - innerWidth / 2) / reach, (clientY - innerHeight / 2) / reach);
  });
  addEventListener("keydown", ({ key, shiftKey }) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    if (!step) return;
    keyed = true;
    set(...setting.offset.map((part, axis) => part + step[axis] * (shiftKey ? 0.1 : 0.01)));
  }, { signal });
  return setting;
}

// Why the stimulus cannot be shown as it should be, if it cannot.
function fault(calibration, refreshRate, intervals) {
  if (calibration.screen !== describeScreen()) return "The screen or the zoom has changed.";
  if (excess(calibration.pixelsPerDegree) > 1) return "The window has become too small for the clip.";
  if (intervals.length >= 30 && Math.abs(rateOf(intervals.slice(-30)) / refreshRate - 1) > RATE_TOLERANCE) {
    return "The screen's refresh rate has changed.";
  }
  return null;
}

// Target and noise take turns until the observer confirms a match. Velocities are as seen on the screen, in the clip's
// pixels a frame. A trial that is paused or shown wrongly ends with `paused` or `problem`, and with no answer.
async function match(display, { painter, refreshRate, calibration, signal }, clip, flip, status) {
  const targets = painter.targetFrames(await loadClip(clip), flip);
  if (signal.aborted) return { paused: true };
  display.innerHTML = `<div id="stage" data-clip="${clip}" data-flip="${flip}"><canvas></canvas></div><p id="status">${status}
    <span id="hint">Watch the clip, then the noise.</span></p><button id="pause" tabindex="-1">Pause or save (P)</button>
    <svg id="dial" viewBox="-1.1 -1.1 2.2 2.2" aria-hidden="true"><circle r="1"/><path id="hand"/></svg>`;
  const stage = display.firstChild, canvas = stage.firstChild, context = canvas.getContext("2d", { alpha: false });
  canvas.width = canvas.height = painter.side;
  canvas.style.width = `${painter.side / devicePixelRatio}px`;

  const listening = new AbortController();
  const setting = listenForVelocity(stage, listening.signal);
  let outcome = null;
  const confirm = () => setting.moved && "ready" in stage.dataset && (outcome ??= { velocity: setting.velocity });
  const pause = () => (outcome ??= { paused: true });
  stage.addEventListener("click", confirm);
  display.querySelector("#pause").addEventListener("click", pause);
  signal.addEventListener("abort", pause, listening);
  document.addEventListener("visibilitychange", pause, listening);
  addEventListener("keydown", ({ key, repeat }) => repeat || ({ " ": confirm, Enter: confirm, p: pause, P: pause })[key]?.(), listening);

  // Time is counted in refreshes of the display, so that every frame lasts equally long.
  const perFrame = Math.round(refreshRate / FRAME_RATE);
  const turn = FRAMES * perFrame + Math.round(PAUSE_SECONDS * refreshRate);
  const position = [256 * Math.random(), 256 * Math.random()], intervals = [], seen = { target: false, noise: false };
  painter.show(context, null);
  await nextRefresh();
  const started = await nextRefresh();
  let last = started, tick = -Math.round(refreshRate / 4), dropped = 0, shown = null, showing = null, drawn = 0;
  while (!outcome) {
    const now = await nextRefresh();
    intervals.push(now - last);
    const problem = outcome ? null : fault(calibration, refreshRate, intervals);
    if (problem) outcome = { problem };
    const missed = Math.max(0, Math.round(((now - last) * refreshRate) / 1000) - 1);
    if (shown !== null) dropped += Math.min(missed, FRAMES * perFrame);
    [last, tick] = [now, tick + 1 + missed];
    const phase = Math.floor((tick % turn) / perFrame);
    const frame = tick >= 0 && phase < FRAMES ? phase : null;
    if (frame === shown) continue;
    const steps = frame - (shown ?? frame);
    shown = frame;
    if (frame === null) {
      painter.show(context, null);
      seen[showing] ||= drawn >= FRAMES - MOST_SKIPPED;
      drawn = 0;
      if (seen.target && seen.noise) {
        stage.dataset.ready = "";
        display.querySelector("#hint").textContent = "When they match, click or press Space.";
      }
      continue;
    }
    [showing, drawn] = [tick % (2 * turn) < turn ? "target" : "noise", drawn + 1];
    if (showing === "target") painter.show(context, targets[frame], frame);
    else {
      setting.velocity.forEach((part, axis) => (position[axis] += steps * part));
      painter.show(context, painter.noiseFrame(frame, position), frame);
    }
  }
  listening.abort();
  return { ...outcome, dropped, milliseconds: last - started, presentations: Math.ceil(tick / (2 * turn)) };
}
