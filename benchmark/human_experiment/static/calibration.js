"use strict";

const FRAME_RATE = 30;
const CARD_CM = 8.56;
const PAPER_PIXEL_DEGREES = 1.2376 / 60;
const APERTURE = 600; // In the paper's display pixels, as are all lengths of the stimulus.

const nextRefresh = () => new Promise(requestAnimationFrame);
const describeScreen = () => `${screen.width}x${screen.height}@${devicePixelRatio}`;

async function measureRefreshRate(display) {
  for (;;) {
    display.textContent = "Measuring the display…";
    const times = [];
    while (times.length < 61) times.push(await nextRefresh());
    const intervals = times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
    // Some browsers round their clock to a millisecond, so the regular intervals are averaged.
    const regular = intervals.filter((interval) => Math.abs(interval / intervals[30] - 1) < 0.3);
    const rate = (1000 * regular.length) / regular.reduce((sum, interval) => sum + interval);
    if (Math.abs(rate / Math.round(rate / FRAME_RATE) / FRAME_RATE - 1) < 0.02) return rate;
    await ask(display, `<p role="alert">This display refreshes at ${rate.toFixed(1)} Hz, which cannot show 30 even frames
      a second. Set it to 60 or 120 Hz, and close other programs.</p><button id="again">Measure again</button>`);
  }
}

async function measureVisualAngle(display) {
  let answer = { card: 320, distance: 60 };
  for (let problem = ""; ; ) {
    answer = await ask(display, `<h1>Size</h1><p role="alert">${problem}</p>
      <label>Hold a bank card against the screen, and make the box as wide as the card.
      <input type="range" name="card" min="150" max="670" value="${answer.card}"></label><div id="card"></div>
      <label>From your eyes to the screen, in cm:
      <input type="number" name="distance" min="20" max="300" step="any" value="${answer.distance}" required></label>
      <button>Next</button>`, (form) => {
      form.oninput = () => (form.querySelector("#card").style.width = `${form.elements.card.value}px`);
      form.oninput();
    });
    const perCm = (answer.card / CARD_CM) * devicePixelRatio;
    const pixelsPerDegree = perCm * answer.distance * Math.tan(Math.PI / 180);
    const excess = (APERTURE * PAPER_PIXEL_DEGREES * pixelsPerDegree) / devicePixelRatio / Math.min(innerWidth, innerHeight);
    if (excess <= 1) return { pixelsPerDegree, distance: Number(answer.distance) };
    problem = `The stimulus does not fit this window. Go full screen, or sit at ${Math.floor(answer.distance / excess)} cm.`;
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
        <label>Lean back and squint until the lines blur. Make the square as bright as its surround.
        <input type="range" name="grey" min="32" max="250" value="100"></label><canvas data-lit="${lit}"></canvas>
        <label>Or enter the gamma that a photometer gave:
        <input type="number" name="gamma" min="0.8" max="3.5" step="any"></label><button>Next</button>`, (form) => {
        form.oninput = () => drawHalftone(form.querySelector("canvas"), lit, form.elements.grey.value);
        form.oninput();
      });
      if (answer.gamma) return { gamma: Number(answer.gamma), gammaMethod: "photometer" };
      estimates.push(Math.log(lit) / Math.log(answer.grey / 255));
    }
    const [low, gamma, high] = estimates.sort((a, b) => a - b);
    if (gamma > 0.8 && gamma < 3.5 && high < 1.5 * low) return { gamma, gammaMethod: "halftone" };
    problem = "Your three matches disagree. Please make them again.";
  }
}

async function calibrate(display) {
  return { ...(await measureVisualAngle(display)), ...(await measureGamma(display)), screen: describeScreen() };
}
