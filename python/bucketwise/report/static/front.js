const summaries = [...document.querySelectorAll(".summary")];
const search = document.getElementById("search");

function drawLifts(summary) {
  const lines = [...summary.querySelectorAll(".lift")];
  const rows = lines.map((line) => JSON.parse(line.dataset.row));
  const reach = axisReach(rows);
  rows.forEach((row, index) => lines[index].append(liftBar(row, reach), liftText(row), verdictLabel(row)));
}

function showMatches() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const summary of summaries) {
    const text = `${summary.parentNode.querySelector("h2").textContent} ${summary.textContent}`.toLowerCase();
    summary.hidden = !words.every((word) => text.includes(word));
  }
  document.getElementById("no-match").hidden = !search.value || summaries.some((summary) => !summary.hidden);
}

summaries.forEach(drawLifts);
search.addEventListener("input", showMatches);
search.addEventListener("change", () => location.replace(`#${new URLSearchParams({ search: search.value })}`));
search.value = new URLSearchParams(location.hash.slice(1)).get("search") ?? "";
showMatches();
