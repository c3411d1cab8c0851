"use strict";

// Entries are sorted within their own class. An undefined figure goes last, either way.
function sortBy(heading) {
  const table = heading.closest("table");
  const flipped = { ascending: "descending", descending: "ascending" };
  const order = flipped[heading.getAttribute("aria-sort")] ?? heading.dataset.first ?? "ascending";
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

for (const button of document.querySelectorAll(".board thead button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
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
