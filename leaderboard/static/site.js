"use strict";

// Entries are sorted within their own class. An undefined figure goes last, either way.
function sortBy(heading, order) {
  const table = heading.closest("table");
  const sign = order === "ascending" ? 1 : -1;
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);

  function compare(first, second) {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (a.dataset.value === undefined) return sign * a.textContent.localeCompare(b.textContent);
    if (!a.dataset.value || !b.dataset.value) return !a.dataset.value - !b.dataset.value;
    return sign * (a.dataset.value - b.dataset.value);
  }
  for (const body of table.tBodies) body.append(...[...body.querySelectorAll("[data-entry]")].sort(compare));
}

// The sorts are kept in the browser's history, so that Back finds them.
const sorts = history.state ?? {};
addEventListener("hashchange", () => history.replaceState(sorts, ""));
for (const button of document.querySelectorAll(".board thead button")) {
  const heading = button.parentElement, suite = heading.closest("section").id;
  button.addEventListener("click", () => {
    const flipped = { ascending: "descending", descending: "ascending" };
    sorts[suite] = [heading.cellIndex, flipped[heading.getAttribute("aria-sort")] ?? heading.dataset.first ?? "ascending"];
    sortBy(heading, sorts[suite][1]);
    history.replaceState(sorts, "");
  });
  if (sorts[suite]?.[0] === heading.cellIndex) sortBy(heading, sorts[suite][1]);
}

const pause = document.getElementById("pause");
if (pause) {
  let playing = true;
  pause.hidden = false;
  pause.addEventListener("click", () => {
    playing = !playing;
    pause.textContent = playing ? "Pause the clips" : "Play the clips";
    for (const video of document.querySelectorAll("video")) playing ? video.play() : video.pause();
  });
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) pause.click();
}
