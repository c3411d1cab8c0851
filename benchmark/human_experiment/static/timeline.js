"use strict";

const TRIALS_BETWEEN_BREAKS = 70;
const jsPsych = initJsPsych();
const LAST_OBSERVER = `multiorder/${DESIGN.id}`;
let record, painter, refreshRate;

async function welcome(display) {
  const { observer } = await ask(display, `<h1>Motion matching</h1>
    <p>Darken the room, go full screen, and leave the browser's zoom alone. You may stop or reload at any time:
    the same code goes on where you were. The clips flicker, so do not take part if that can harm you.</p>
    <label>Your code, of letters and digits (not your name):
    <input name="observer" pattern="[A-Za-z0-9][A-Za-z0-9_\\-]{0,39}" required></label><button>Begin</button>`,
  (form) => (form.elements.observer.value = localStorage.getItem(LAST_OBSERVER) ?? ""));
  localStorage.setItem(LAST_OBSERVER, observer);
  record = new Record(observer);
}

async function setUp(display) {
  refreshRate = await measureRefreshRate(display);
  for (let again = record.calibration?.screen !== describeScreen(); ; again = true) {
    if (again) record.calibration = await calibrate(display);
    record.keep();
    painter = new Painter(record.calibration, await loadPicture(DESIGN.noise));
    document.body.style.background = painter.grey;
    const { choice } = await ask(display, `<h1>Your task</h1>
      <p>A clip and a small patch of noise take turns. Watch the motion under the red dot while the dot shows.
      Move the mouse away from the centre, or use the arrow keys, until the noise moves in the same direction and
      at the same speed. Then click, or press Space. Stay ${record.calibration.distance} cm from the screen.</p>
      <p>${record.rows.length} of ${record.order.length} trials are done.</p>
      <button id="start">Start</button><button value="calibrate">Calibrate again</button>`);
    if (choice !== "calibrate") return;
  }
}

function feedback(display, answer, truth) {
  const arrow = (velocity, colour) => `<path d="M0 0L${velocity.join(" ")}" stroke="${colour}"/>`;
  const reach = 1.2 * Math.max(1, Math.hypot(...answer), Math.hypot(...truth));
  return ask(display, `<p>The true motion is white, and yours is black.</p>
    <svg viewBox="${-reach} ${-reach} ${2 * reach} ${2 * reach}" width="260" stroke-width="${reach / 30}">
    ${arrow(truth, "#fff")}${arrow(answer, "#000")}<circle r="${reach / 20}"/></svg>
    <p><button id="onward">Next</button></p>`);
}

function offerFile(display, text) {
  return ask(display, `${text}<button type="button" id="save">Save the answers as CSV</button>`, (form) => {
    form.querySelector("#save").onclick = () => record.download();
  });
}

async function nextTrial(display) {
  // A zoom, or a move to another screen, changes the stimulus's size.
  if (record.calibration.screen !== describeScreen()) await setUp(display);
  const done = record.rows.length, trial = record.order[done], practising = trial.probe === undefined;
  const status = `${practising ? "Practice" : "Trial"} ${done + 1} of ${record.order.length}`;
  const clip = practising ? `practice${trial.drill}` : trial.probe;
  const answer = await match(display, painter, refreshRate, clip, trial.flip, status);
  record.add(trial, answer, refreshRate);
  if (practising) await feedback(display, answer.velocity, DESIGN.practice[trial.drill]);
  if ((done + 1) % TRIALS_BETWEEN_BREAKS === 0 && unfinished()) {
    await offerFile(display, `<h1>Take a break</h1><button id="onward">Go on</button>`);
  }
  return answer;
}

function farewell(display) {
  record.download();
  return offerFile(display, `<h1 id="finished">That was the last trial. Thank you!</h1>
    <p>Your answers have been downloaded as a CSV file. Please give it to the experimenter.</p>`);
}

const unfinished = () => record.rows.length < record.order.length;
const step = (task) => ({ type: TaskPlugin, task });

jsPsych.run([
  step(welcome),
  {
    timeline: [step(setUp), { timeline: [step(nextTrial)], loop_function: unfinished }],
    conditional_function: unfinished,
  },
  step(farewell),
]).catch((error) => {
  document.body.textContent = `The experiment has stopped: ${error.message}. Your answers are kept; reload to go on.`;
  throw error;
});
