"use strict";

const TRIALS_BETWEEN_BREAKS = 70;
const UNSAFE_ANSWERS = 10; // With no storage, a file is saved after so many.
const jsPsych = initJsPsych();
const takenOver = new AbortController();
let record, setting, warned = false;

async function identify(display) {
  for (let problem = ""; ; problem = "Please choose a code that is not in use.") {
    const { observer } = await welcome(display, problem);
    if (!new Record(observer).exists || (await askWhose(display, new Record(observer))).choice === "mine") {
      record = new Record(observer);
      return record.hold(yieldToOtherTab);
    }
  }
}

// Nothing on this screen leads on, so no further answer can be given here.
function yieldToOtherTab() {
  if (takenOver.signal.aborted) return;
  takenOver.abort();
  if (record.unsafe) record.download();
  document.body.innerHTML = `<form><h1 id="elsewhere">Continued in another tab</h1><p>This record is now open in another tab or window.
    Go on there, and close this one.</p></form>`;
}

async function setUp(display, problem = "") {
  const refreshRate = await measureRefreshRate(display);
  for (let choice = record.head.calibration?.screen === describeScreen() ? "" : "calibrate"; ; ) {
    if (choice === "calibrate") record.head.calibration = await calibrate(display);
    record.keep();
    const { calibration } = record.head;
    if (excess(calibration.pixelsPerDegree) > 1) {
      ({ choice } = await tooSmall(display));
      continue;
    }
    const painter = new Painter(calibration, await loadPicture(DESIGN.noise));
    document.body.style.background = painter.grey;
    setting = { painter, refreshRate, calibration, signal: takenOver.signal };
    ({ choice } = await instructions(display, record, problem));
    if (choice !== "calibrate") return;
  }
}

async function nextTrial(display) {
  const done = record.rows.length, trial = record.head.order[done], drills = DESIGN.practice.length, practising = done < drills;
  const status = practising ? `Practice ${done + 1} of ${drills}` : `Trial ${done + 1 - drills} of ${record.head.order.length - drills}`;
  const outcome = await match(display, setting, practising ? `practice${trial.drill}` : trial.probe, trial.flip, status);
  const kept = !outcome.velocity || record.add(trial, outcome, setting.refreshRate);
  if (record.lost()) {
    if (record.unsafe) record.download();
    yieldToOtherTab();
    return new Promise(() => {});
  }
  if (outcome.problem) return setUp(display, `${outcome.problem} That trial was stopped, and will be shown again.`);
  if (outcome.paused) return instructions(display, record, "Paused.").then(({ choice }) => choice && recalibrate(display));
  if (!kept && (!warned || record.unsafe >= UNSAFE_ANSWERS)) record.download();
  if (!kept && !warned) warned = Boolean(await storageFull(display, record));
  if (practising) await feedback(display, outcome.velocity, DESIGN.practice[trial.drill]);
  if (done + 1 === drills) await practiceOver(display);
  if (!practising && (done + 1 - drills) % TRIALS_BETWEEN_BREAKS === 0 && !record.finished) {
    record.download();
    await offerFile(display, record, `<h1>Take a break</h1><p>Your answers so far have been downloaded.</p><button id="onward">Go on</button>`);
  }
}

function recalibrate(display) {
  record.head.calibration = undefined;
  return setUp(display);
}

function farewell(display) {
  record.download();
  return offerFile(display, record, `<h1 id="finished">That was the last trial. Thank you!</h1>
    <p>Your answers have been downloaded as a CSV file. Please send it to the experimenter.</p>`);
}

const step = (task) => ({ type: TaskPlugin, task: async (display) => void (await task(display)) });
const unfinished = () => !record.finished;

jsPsych.run([
  step(identify),
  {
    timeline: [step(setUp), { timeline: [step(nextTrial)], loop_function: unfinished }],
    conditional_function: unfinished,
  },
  step(farewell),
]).catch((error) => {
  if (record?.rows.length) record.download();
  document.body.textContent = `The experiment has stopped: ${error.message}. Any answers have been downloaded. Reload to go on.`;
  throw error;
});
