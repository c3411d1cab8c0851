"use strict";

const FRAME_RATE = 30;
const CARD_CM = 8.56;
const PAPER_PIXEL_DEGREES = 1.2376 / 60;
const APERTURE = 600; // In the paper's display pixels, as are all lengths of the stimulus.
const GAMMAS = { halftone: [1.5, 3], photometer: [0.95, 3.2] }; // A lab may have made its display linear.

const nextRefresh = () => new Promise(requestAnimationFrame);
const describeScreen = () => `${screen.width}x${screen.height}@${devicePixelRatio}`;

const apertureSide = (pixelsPerDegree) => APERTURE * PAPER_PIXEL_DEGREES * pixelsPerDegree; // In the screen's pixels.
const excess = (pixelsPerDegree) => apertureSide(pixelsPerDegree) / devicePixelRatio / Math.min(innerWidth, innerHeight);

// The rate of a series of refreshes. Missed ones are left out. Some browsers round their clock, so the rest are averaged.
function rateOf(intervals) {
  const median = intervals.toSorted((a, b) => a - b)[intervals.length >> 1];
  const regular = intervals.filter((interval) => Math.abs(interval / median - 1) < 0.3);
  return (1000 * regular.length) / regular.reduce((sum, interval) => sum + interval, 0);
}

async function measureRefreshRate(display) {
  for (;;) {
    display.textContent = "Measuring the display…";
    const times = [];
    while (times.length < 61) times.push(await nextRefresh());
    const rate = rateOf(times.slice(1).map((time, i) => time - times[i]));
    if (Math.abs(rate / Math.round(rate / FRAME_RATE) / FRAME_RATE - 1) < 0.02) return rate;
    await ask(display, `<p role="alert">This display refreshes at ${rate.toFixed(1)} Hz, which cannot show 30 even frames
      a second. Set it to 60 or 120 Hz, and close other programs.</p><button id="again">Measure again</button>`);
  }
}

async function measureVisualAngle(display) {
  let answer = { card: 320, distance: 60 };
  for (let problem = ""; ; ) {
    answer = await ask(display, `<h1>Size</h1><p role="alert">${problem}</p>
      <label>Hold a bank card against the screen, and move the slider until the box is as wide as the card.
      <input type="range" name="card" min="150" max="670" value="${answer.card}"></label><div id="card"></div>
      <label>From your eyes to the screen, in cm:
      <input type="number" name="distance" min="20" max="300" step="any" value="${answer.distance}" required></label>
      <button>Next</button>${FULL_SCREEN}`, (form) => {
      form.oninput = () => (form.querySelector("#card").style.width = `${form.elements.card.value}px`);
      form.oninput();
    });
    const perCm = (answer.card / CARD_CM) * devicePixelRatio;
    const pixelsPerDegree = perCm * answer.distance * Math.tan(Math.PI / 180);
    // With fewer pixels than the clip has, its fine grain would be lost.
    const [nearest, farthest] = [CLIP_SIDE / apertureSide(pixelsPerDegree), 1 / excess(pixelsPerDegree)];
    if (nearest <= 1 && farthest >= 1) return { pixelsPerDegree, distance: Number(answer.distance) };
    const [from, to] = [Math.ceil(answer.distance * nearest), Math.floor(answer.distance * farthest)];
    problem = from > to ? "This window is too small for the clips. Go full screen, or use a larger screen."
      : `The clips would be too ${nearest > 1 ? "small" : "large"}. Check the box against the card, and sit ${from} to ${to} cm away.`;
  }
}

// Lines that are white for the share `lit` of the area have that luminance, whatever the gamma is.
function drawHalftone(canvas, lit, grey) {
  const side = Math.round(240 * devicePixelRatio);
  canvas.width = canvas.height = side;
  canvas.style.width = `${side / devicePixelRatio}px`;
  const context = canvas.getContext("2d");
  for (let y = 0; y < side; y++) {
    context.fillStyle = (lit === 0.5 ? y % 2 < 1 : y % 4 < 4 * lit) ? "#fff" : "#000";
    context.fillRect(0, y, side, 1);
  }
  context.fillStyle = `rgb(${grey} ${grey} ${grey})`;
  context.fillRect(side / 3, side / 3, side / 3, side / 3);
}

async function measureGamma(display) {
  for (let problem = ""; ; ) {
    const estimates = [];
    for (const lit of [0.5, 0.25, 0.75]) {
      const answer = await ask(display, `<h1>Brightness, ${estimates.length + 1} of 3</h1><p role="alert">${problem}</p>
        <label>Lean back and squint until the lines blur. Move the slider until the square is as bright as its surround.
        <input type="range" name="grey" min="32" max="250" value="100"></label><canvas data-lit="${lit}"></canvas>
        <label>Or enter the gamma that a photometer gave:
        <input type="number" name="gamma" min="${GAMMAS.photometer[0]}" max="${GAMMAS.photometer[1]}" step="any"></label><button>Next</button>`, (form) => {
        form.oninput = () => drawHalftone(form.querySelector("canvas"), lit, form.elements.grey.value);
        form.oninput();
      });
      if (answer.gamma) return { gamma: Number(answer.gamma), gammaMethod: "photometer" };
      estimates.push(Math.log(lit) / Math.log(answer.grey / 255));
    }
    const [low, gamma, high] = estimates.sort((a, b) => a - b);
    const [least, most] = GAMMAS.halftone;
    if (gamma >= least && gamma <= most && high < 1.5 * low) return { gamma, gammaMethod: "halftone" };
    problem = `Your three matches ${high < 1.5 * low ? "fit no ordinary screen" : "disagree"}. Please make them again.`;
  }
}

async function calibrate(display) {
  return { ...(await measureVisualAngle(display)), ...(await measureGamma(display)), screen: describeScreen() };
}
