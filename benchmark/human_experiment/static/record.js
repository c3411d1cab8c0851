"use strict";

// One observer's calibration, order of trials and answers, kept in the browser after every trial.
class Record {
  constructor(observer) {
    this.observer = observer;
    this.key = `multiorder/${DESIGN.id}/${observer}`;
    Object.assign(this, JSON.parse(localStorage.getItem(this.key)) ?? { order: Record.shuffledTrials(), rows: [] });
  }

  static shuffledTrials() {
    const trials = DESIGN.keys.flatMap((_, probe) => DESIGN.flips.map((flip) => ({ probe, flip })));
    const drills = DESIGN.practice.map((_, drill) => ({ drill, flip: [1, 1] }));
    return [...drills, ...jsPsych.randomization.shuffle(trials)];
  }

  keep() {
    const { order, rows, calibration } = this;
    localStorage.setItem(this.key, JSON.stringify({ order, rows, calibration }));
  }

  // Rows are lists, since the browser's storage is small. u and v are given as if the clip had not been flipped.
  add({ probe, flip }, { velocity, dropped, milliseconds, presentations }, refreshRate) {
    const { gamma, gammaMethod, pixelsPerDegree, distance, screen } = this.calibration;
    this.rows.push([
      this.rows.length + 1, Number(probe === undefined), ...(DESIGN.keys[probe] ?? DESIGN.columns.map(() => "")),
      ...velocity.map((part, axis) => (part * flip[axis]).toFixed(4)), ...flip.map((sign) => Number(sign < 0)),
      Math.round(milliseconds), presentations, dropped, refreshRate.toFixed(2),
      (refreshRate / Math.round(refreshRate / FRAME_RATE)).toFixed(2), gamma.toFixed(3), gammaMethod,
      pixelsPerDegree.toFixed(2), distance, screen,
    ]);
    this.keep();
  }

  // No cell needs quoting: the observer's code is limited to letters, digits, - and _.
  download() {
    const header = [
      "observer", "suite", "suite_version", "scenes", "trial", "practice", ...DESIGN.columns, "u", "v", "flip_x", "flip_y",
      "response_ms", "presentations", "dropped_frames", "refresh_hz", "frame_hz", "gamma", "gamma_method",
      "pixels_per_degree", "distance_cm", "screen",
    ];
    const rows = this.rows.map((row) => [this.observer, DESIGN.suite, DESIGN.suiteVersion, DESIGN.scenes, ...row]);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([header, ...rows].map((row) => `${row}\n`), { type: "text/csv" }));
    link.download = `${this.observer}-${DESIGN.suite}.csv`;
    link.click();
  }
}
