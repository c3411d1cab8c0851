"use strict";

// All that the observer reads.

function welcome(display, problem) {
  return ask(display, `<h1>Motion matching</h1><p role="alert">${problem}</p>
    <p>You will watch short clips, and say which way and how fast something in them moves. First the screen is measured,
    for which you need a bank card. <b>The clips flicker, so do not take part if that can harm you.</b></p>
    <p>Darken the room, go full screen, and leave the browser's zoom alone. You may stop at any time: on this computer,
    the same code goes on where you were.</p>
    <label>Your code, of letters and digits (not your name):
    <input name="observer" pattern="[A-Za-z0-9][A-Za-z0-9_\\-]{0,39}" autocomplete="off" required></label>
    <button>Begin</button>${FULL_SCREEN}`);
}

function askWhose(display, record) {
  return ask(display, `<h1>This code is in use</h1>
    <p>Someone began under it on ${new Date(record.head.begun).toLocaleString()}, and has given
    ${record.rows.length} of ${record.head.order.length} answers. Was that you?</p>
    <button id="other" value="other">No, I will take another code</button><button id="mine" value="mine">Yes, go on with my record</button>`);
}

function instructions(display, record, problem) {
  const markers = [[1, 0], [-1, 0], [0, 1], [0, -1]].map(([x, y]) => `<circle cx="${22 * x}" cy="${22 * y}" r="1.6" fill="red"/>`).join("");
  const practice = Math.max(0, DESIGN.practice.length - record.rows.length);
  return offerFile(display, record, `<h1>Your task</h1><p role="alert">${problem}</p>
    <svg viewBox="-50 -50 330 118" width="400" font-size="9" text-anchor="middle" role="img" aria-label="The clip, the noise, and the pointer">
    <circle r="46" fill="#777"/>${markers}<circle r="4" fill="red"/><text y="60">1. The clip</text>
    <g transform="translate(115)"><circle r="15" fill="#777"/>${markers}<text y="60">2. The noise</text></g>
    <g transform="translate(230)"><circle r="46" fill="none" stroke="#333"/><path d="M0 0L28 -18" stroke="#000" stroke-width="2"/>
    <circle cx="28" cy="-18" r="3"/><text y="60">3. Direction and speed</text></g></svg>
    <ol><li>A clip plays for half a second. Watch the motion <b>under the large red dot in the centre</b>, while that dot shows.
    The four small dots only mark the place.</li>
    <li>A small patch of noise follows. The clip and the noise then repeat, in turn, for as long as you like.</li>
    <li>Make the noise move as the clip did. It moves <b>towards the mouse</b>, and <b>faster the farther the mouse is from the
    centre</b>. The arrow keys do the same in small steps, and with Shift in larger ones.</li>
    <li>When direction and speed both match, click or press Space.</li></ol>
    <p>Stay ${record.head.calibration.distance} cm from the screen. ${record.rows.length} of ${record.head.order.length} trials are done.
    ${practice ? `<b>The next ${practice === 1 ? "one is" : `${practice} are`} practice</b>, after which you see the true motion.` : ""}</p>
    <button id="start">Start</button><button value="calibrate">Calibrate again</button>${FULL_SCREEN}`);
}

function tooSmall(display) {
  return ask(display, `<h1>The window is too small</h1><p role="alert">The clips would be cut off. Go full screen, or make
    the window larger.</p><button id="retry">Check again</button><button value="calibrate">Calibrate again</button>${FULL_SCREEN}`);
}

function feedback(display, answer, truth) {
  const arrow = (velocity, colour) => `<path d="M0 0L${velocity.join(" ")}" stroke="${colour}"/>`;
  const reach = 1.2 * Math.max(1, Math.hypot(...answer), Math.hypot(...truth));
  return ask(display, `<p>The true motion is white, and yours is black. A longer line is faster.</p>
    <svg viewBox="${-reach} ${-reach} ${2 * reach} ${2 * reach}" width="260" stroke-width="${reach / 30}">
    ${arrow(truth, "#fff")}${arrow(answer, "#000")}<circle r="${reach / 20}"/></svg>
    <p><button id="onward">Next</button></p>`);
}

function practiceOver(display) {
  return ask(display, `<h1>The practice is over</h1><p>From now on your answers count, and you will not be shown the true motion.
    Some motion will be hard to see. Report what you see, and guess if you must.</p><button id="begin">Begin the trials</button>`);
}

function storageFull(display, record) {
  return offerFile(display, record, `<h1>This browser cannot keep your answers</h1><p role="alert">Its storage is full or
    switched off.</p><p>Your answers so far have just been downloaded as a file, and will be again every ${UNSAFE_ANSWERS} trials.
    Keep every such file. <b>Before you close or reload this page, pause and save.</b></p><button id="onward">Go on</button>`);
}

function offerFile(display, record, text) {
  const button = record.rows.length ? `<button type="button" id="save">Save my answers as a file</button>` : "";
  return ask(display, text + button, (form) => form.querySelector("#save")?.addEventListener("click", () => record.download()));
}
