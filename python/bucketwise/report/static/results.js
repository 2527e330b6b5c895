// The results table and its filters, drawn from the view in the address.

const ROLES = ["primary", "guardrail", "secondary"];
const EVERYONE = { dimension: "all", dimension_value: "all" };
const filters = document.getElementById("filters").elements;
const table = document.querySelector("table.results");

function fillFilters() {
  const results = columnsOf("results");
  const fill = (name, everything, values) =>
    filters[name].append(new Option(everything, ""), ...values.map((value) => new Option(value, value)));
  fill("variant", "All", distinct(results.variant));
  fill(
    "role",
    "All",
    ROLES.filter((role) => results.role.includes(role)),
  );
  fill("date", "Latest", distinct(results.as_of_date).reverse());
  filters.slice.append(...sliceOptions("results"));
}

function rowsInView() {
  const { variant, role, dimension, dimension_value, date } = { ...EVERYONE, ...currentView() };
  const rows = select("results", {
    variant,
    role,
    dimension,
    dimension_value,
    as_of_date: date ?? experiment.as_of_date,
  });
  return rows.sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
}

function notice(view, rows) {
  if (!rows.length) return "There are no results for these filters.";
  const isPast = view.date && view.date !== experiment.as_of_date;
  return isPast ? `These rows are as of ${view.date}. The decision above is for ${experiment.as_of_date}.` : "";
}

function drawTable() {
  const view = currentView();
  for (const name of ["variant", "role", "date"]) filters[name].value = view[name] ?? "";
  filters.slice.value = sliceKey({ ...EVERYONE, ...view });

  const rows = rowsInView();
  const reach = axisReach(rows);
  const isOpen = (row) => row.metric === view.metric && row.variant === view.of;
  const focused = [...table.tBodies].findIndex((body) => body.contains(document.activeElement));
  document.getElementById("notice").textContent = notice(view, rows);
  document.getElementById("axis").replaceChildren(axis(reach));
  redraw(table, table.tHead, ...rows.map((row) => resultRow(row, reach, isOpen(row))));
  table.hidden = !rows.length;

  // Redrawing drops the keyboard's place in the table. Someone who is using a filter stays there.
  if (document.activeElement.matches("select")) return;
  const target = table.querySelector(".open") ?? table.tBodies[focused];
  target?.querySelector("a").focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

function applyFilter({ target: { name, value } }) {
  location.hash = linkTo(name === "slice" ? JSON.parse(value) : { [name]: value || undefined });
}

fillFilters();
drawTable();
window.addEventListener("hashchange", drawTable);
darkTheme.addEventListener("change", drawTable);
document.getElementById("filters").addEventListener("change", applyFilter);
filters.save.addEventListener("click", () =>
  saveCsv(`${experiment.experiment}.csv`, Object.keys(columnsOf("results")), rowsInView()),
);
