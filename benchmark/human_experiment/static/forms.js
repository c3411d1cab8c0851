"use strict";

// A jsPsych plugin that runs the trial's own asynchronous `task`, and records what it returns.
class TaskPlugin {
  static info = {
    name: "task",
    version: "1.0.0",
    parameters: { task: { type: jsPsychModule.ParameterType.FUNCTION, default: undefined } },
    data: {},
  };

  async trial(display, { task }) {
    return (await task(display)) ?? {};
  }
}

const FULL_SCREEN = `<button type="button" id="full">Go full screen</button>`;

// Shows a form, and resolves to its fields and the button that was pressed, as `choice`.
// `html` is always ours: what observers type goes in through `prepare`, as values.
function ask(display, html, prepare = () => {}) {
  display.innerHTML = `<form>${html}</form>`;
  const form = display.firstChild;
  prepare(form);
  form.querySelector("#full")?.addEventListener("click", () => document.documentElement.requestFullscreen?.().catch(() => {}));
  form.querySelector("input, button")?.focus({ preventScroll: true });
  scrollTo(0, 0);
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve({ ...Object.fromEntries(new FormData(form)), choice: event.submitter?.value });
    });
  });
}
