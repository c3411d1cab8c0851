"use strict";

const PAUSE_SECONDS = 0.75;

// The pointer's offset from the centre sets the velocity. Speed grows with its square, so that slow
// motion can be set finely. Arrow keys move the same offset.
function listenForVelocity(stage, signal) {
  const setting = { offset: [0, 0], velocity: [0, 0], moved: false };
  const set = (x, y) => {
    const shrink = Math.max(1, Math.hypot(x, y));
    setting.offset = [x / shrink, y / shrink];
    setting.velocity = setting.offset.map((part) => DESIGN.fastest * part * Math.hypot(...setting.offset));
    setting.moved = true;
    stage.querySelector("#hand").setAttribute("d", `M0 0L${setting.offset.join(" ")}`);
  };
  stage.addEventListener("pointermove", ({ clientX, clientY }) => {
    const reach = 0.45 * Math.min(innerWidth, innerHeight);
    set((clientX - innerWidth / 2) / reach, (clientY - innerHeight / 2) / reach);
  });
  addEventListener("keydown", ({ key, shiftKey }) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    if (step) set(...setting.offset.map((part, axis) => part + step[axis] * (shiftKey ? 0.1 : 0.01)));
  }, { signal });
  return setting;
}

// Target and noise take turns until the observer confirms a match. Velocities are as seen on the screen,
// in the clip's pixels a frame.
async function match(display, painter, refreshRate, clip, flip, status) {
  const targets = painter.targetFrames(await loadClip(clip), flip);
  display.innerHTML = `<div id="stage" data-clip="${clip}" data-flip="${flip}"><canvas></canvas><p id="status">${status}</p>
    <svg id="dial" viewBox="-1.1 -1.1 2.2 2.2" aria-hidden="true"><circle r="1"/><path id="hand"/></svg></div>`;
  const stage = display.firstChild, canvas = stage.firstChild, context = canvas.getContext("2d", { alpha: false });
  canvas.width = canvas.height = painter.side;
  canvas.style.width = `${painter.side / devicePixelRatio}px`;

  const listening = new AbortController();
  const setting = listenForVelocity(stage, listening.signal);
  let confirmed = false;
  const confirm = () => (confirmed = setting.moved && "ready" in stage.dataset);
  stage.addEventListener("click", confirm);
  addEventListener("keydown", ({ key }) => [" ", "Enter"].includes(key) && confirm(), { signal: listening.signal });

  // Time is counted in refreshes of the display, so that every frame lasts equally long.
  const perFrame = Math.round(refreshRate / FRAME_RATE);
  const turn = FRAMES * perFrame + Math.round(PAUSE_SECONDS * refreshRate);
  const position = [256 * Math.random(), 256 * Math.random()];
  painter.show(context, null);
  await nextRefresh();
  const started = await nextRefresh();
  let last = started, tick = -Math.round(refreshRate / 4), dropped = 0, shown = null;
  while (!confirmed) {
    const now = await nextRefresh();
    const missed = Math.max(0, Math.round(((now - last) * refreshRate) / 1000) - 1);
    if (shown !== null) dropped += Math.min(missed, FRAMES * perFrame);
    [last, tick] = [now, tick + 1 + missed];
    const phase = Math.floor((tick % turn) / perFrame);
    const frame = tick >= 0 && phase < FRAMES ? phase : null;
    if (tick >= FRAMES * perFrame) stage.dataset.ready = "";
    if (frame === shown) continue;
    const steps = frame - (shown ?? frame);
    shown = frame;
    if (frame === null) painter.show(context, null);
    else if (tick % (2 * turn) < turn) painter.show(context, targets[frame], frame);
    else {
      setting.velocity.forEach((part, axis) => (position[axis] += steps * part));
      painter.show(context, painter.noiseFrame(frame, position), frame);
    }
  }
  listening.abort();
  return { velocity: setting.velocity, dropped, milliseconds: last - started, presentations: Math.ceil(tick / (2 * turn)) };
}
