// One row of the results table.

const NOT_NORMAL_BELOW = 0.01;

/** The cells under the table's statistic headings: a figure, then the lines beneath it. */
function statistics(row) {
  const versus = (control) => (control === null ? [] : [`vs ${formatNumber(control)}`]);
  const arms = (column) => [formatNumber(row[column]), ...versus(row[`control_${column}`])];
  const p = (column) => (row[column] === null ? [] : [`p ${formatP(row[column])}`]);
  const tested = (column) => [...arms(column), ...p(`${column}_p_value`)];
  const normality = row.normality_p_value;
  return {
    MDE: [formatShare(row.mde)],
    t: [formatStatistic(row.t_stat), ...p("p_value")],
    "M-W z": [formatStatistic(row.mw_z), ...p("mw_p_value")],
    Mean: arms("mean"),
    Numerator: tested("numerator"),
    Denominator: tested("denominator"),
    SD: arms("std"),
    Normal: [normality === null ? "–" : normality < NOT_NORMAL_BELOW ? "⚠ no" : "yes"],
  };
}

/** What the verdict and the interval leave unsaid. */
function explanation(row) {
  const sentences = [whyNoVerdict(row)];
  if (row.verdict === "inconclusive" && row.lift_low !== null) {
    sentences.push(`A lift from ${formatInterval(row.lift_low, row.lift_high)} is still possible.`);
  }
  if (row.margin !== null) {
    sentences.push(`Harm beyond ${formatShare(row.margin)} is ${row.margin_holds ? "" : "not "}ruled out.`);
  }
  return [...sentences, row.note].filter(Boolean).join(" ");
}

function whyNoVerdict(row) {
  if (!(row.lift_low > 0 || row.lift_high < 0)) return null;
  const isPlannedEnd = row.as_of_date === experiment.end_date && !experiment.stopped_at;
  const allowances = `${isPlannedEnd ? "" : "daily looks, "}many comparisons and skew`;
  const reason = {
    invalid: "the sample ratio is broken",
    too_few_data: "there is too little data to trust it",
    inconclusive: `p is ${formatP(row.p_adjusted)} after allowing for ${allowances}`,
  }[row.verdict];
  return reason && `The interval excludes zero, but ${reason}.`;
}

function resultRow(row, reach, isOpen) {
  const cell = (className, ...children) => element("td", { className }, ...children);
  const wideLine = (className, ...children) =>
    element("tr", { className }, element("td", { colSpan: 12 }, ...children));

  const href = linkTo(isOpen ? { metric: undefined, of: undefined } : { metric: row.metric, of: row.variant });
  const name = element("a", { href, ariaExpanded: String(isOpen) }, row.metric);
  const figures = Object.entries(statistics(row)).map(([label, [figure, ...beneath]]) => {
    const made = cell("statistic", figure, ...beneath.map(small));
    made.dataset.label = label;
    return made;
  });
  const line = element(
    "tr",
    { className: "figures" },
    element("th", { scope: "row" }, name, small(`${row.role} · ${row.variant}`)),
    cell("judged", verdictLabel(row)),
    cell("number", liftText(row)),
    cell("drawn", liftBar(row, reach)),
    ...figures,
  );
  const words = explanation(row);
  return element(
    "tbody",
    { className: isOpen ? "open" : "" },
    line,
    words && wideLine("explanation", words),
    isOpen && wideLine("details", ...details(row)),
  );
}
