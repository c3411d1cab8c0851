"use strict";

// One observer's calibration, order of trials and answers. Each answer has a place of its own in the browser's storage,
// and is never rewritten. One tab at a time holds a record: the one that opened it last.
class Record {
  constructor(observer) {
    this.observer = observer;
    this.key = `multiorder/${DESIGN.id}/${observer.toLowerCase()}`;
    this.head = this.read("head") ?? { id: randomName(), begun: Date.now(), order: Record.shuffledTrials() };
    this.rows = [];
    for (let row; (row = this.read(this.rows.length)); ) this.rows.push(row);
    this.kept = this.saved = this.rows.length; // How many rows are in the storage, and how many safe in either way.
  }

  static shuffledTrials() {
    const trials = DESIGN.keys.flatMap((_, probe) => DESIGN.flips.map((flip) => ({ probe, flip })));
    const drills = DESIGN.practice.map((_, drill) => ({ drill, flip: [1, 1] }));
    return [...drills, ...jsPsych.randomization.shuffle(trials)];
  }

  get exists() { return this.read("head") !== null; }
  get finished() { return this.rows.length >= this.head.order.length; }
  get unsafe() { return this.rows.length - this.saved; }

  read(name) {
    try { return JSON.parse(localStorage.getItem(`${this.key}/${name}`)); } catch { return null; }
  }

  write(name, value) {
    try { localStorage.setItem(`${this.key}/${name}`, JSON.stringify(value)); } catch { return false; }
    return true;
  }

  // `onLost` is called when another tab opens this record.
  hold(onLost) {
    const tab = randomName();
    if (this.write("tab", tab)) this.lost = () => (this.read("tab") ?? tab) !== tab;
    addEventListener("storage", () => this.lost() && onLost());
    addEventListener("beforeunload", (event) => this.unsafe && event.preventDefault());
    this.keep();
  }

  lost() { return false; }

  // Stores whatever is not stored yet, and says whether everything now is.
  keep() {
    if (this.lost() || !this.write("head", this.head)) return false;
    while (this.kept < this.rows.length && !this.read(this.kept) && this.write(this.kept, this.rows[this.kept])) this.kept++;
    this.saved = Math.max(this.saved, this.kept);
    return this.kept === this.rows.length;
  }

  // Rows are lists, since the browser's storage is small. u and v are given as if the clip had not been flipped.
  add({ probe, flip }, { velocity, dropped, milliseconds, presentations }, refreshRate) {
    const { gamma, gammaMethod, pixelsPerDegree, distance, screen } = this.head.calibration;
    this.rows.push([
      this.rows.length + 1, Number(probe === undefined), ...(DESIGN.keys[probe] ?? DESIGN.columns.map(() => "")),
      ...velocity.map((part, axis) => Number((part * flip[axis]).toFixed(4))), ...flip.map((sign) => Number(sign < 0)),
      Math.round(milliseconds), presentations, dropped, refreshRate.toFixed(2),
      (refreshRate / Math.round(refreshRate / FRAME_RATE)).toFixed(2), gamma.toFixed(3), gammaMethod,
      pixelsPerDegree.toFixed(2), distance, screen,
    ]);
    return this.keep();
  }

  download() {
    const header = [
      "observer", "record", "suite", "suite_version", "scenes", "trials", "trial", "practice", ...DESIGN.columns, "u", "v",
      "flip_x", "flip_y", "response_ms", "presentations", "dropped_frames", "refresh_hz", "frame_hz", "gamma",
      "gamma_method", "pixels_per_degree", "distance_cm", "screen",
    ];
    const shared = [this.observer, this.head.id, DESIGN.suite, DESIGN.suiteVersion, DESIGN.scenes, this.head.order.length];
    const lines = [header, ...this.rows.map((row) => [...shared, ...row])].map((row) => `${row.map(csvCell)}\n`);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    link.download = `${this.observer}-${DESIGN.suite.replace(/[^\w-]+/g, "-")}.csv`;
    link.click();
    this.saved = this.rows.length;
  }
}

// Letters alone, which no spreadsheet takes for a number.
function randomName() {
  return String.fromCharCode(...crypto.getRandomValues(new Uint8Array(12)).map((byte) => 97 + (byte % 26)));
}

// Text that a spreadsheet would run as a formula gets an apostrophe first.
function csvCell(value) {
  if (typeof value !== "string") return value;
  const text = /^\s*[-=+@]/.test(value) ? `'${value}` : value;
  return /[",\n;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
