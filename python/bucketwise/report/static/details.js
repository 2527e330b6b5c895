// What an opened row shows.

const DAY_MS = 86_400_000;
const SMALLEST_P_DRAWN = 1e-6;
const NOT_DAILY = "Only plain sums and quantiles have a value for a day alone.";

function details(row) {
  const history = select("results", { ...subjectOf(row), variant: row.variant });
  const daily = select("daily", subjectOf(row));
  const arms = [row.control, row.variant];
  const xaxis = { type: "date", tickformat: "%b %-d", dtick: DAY_MS * Math.ceil(history.length / 5) };
  const traffic = armLines(daily, arms, "date", "row_count");
  const charts = [
    liftChart(history, xaxis),
    pValueChart(history, xaxis),
    histogramChart(row, arms),
    chart("Each day's value", armLines(daily, arms, "date", "mean"), { xaxis, whyEmpty: NOT_DAILY }),
    daily.length && chart("Each day's rows", traffic, { xaxis, yaxis: FROM_ZERO }),
    unitsChart(history, arms, xaxis),
  ];
  return [definition(row), element("div", { className: "charts" }, ...charts), slices(row)];
}

function definition(row) {
  const facts = [
    `${row.direction === "increase" ? "Higher" : "Lower"} is better.`,
    `${formatNumber(row.units)} units against ${formatNumber(row.control_units)} in ${row.control}.`,
    `Adjusted p ${formatP(row.p_adjusted)}.`,
    row.z_p_value !== null && `z-test p ${formatP(row.z_p_value)}.`,
    row.variance_reduction > 0 && `CUPED removed ${formatShare(row.variance_reduction)} of the variance.`,
  ];
  const words = element("code", {}, row.metric_definition);
  const description = element("div", {}, row.metric_description);
  return element("div", { className: "definition" }, description, words, small(facts.filter(Boolean).join(" ")));
}

function liftChart(history, xaxis) {
  const x = pluck(history, "as_of_date");
  const edge = (column, style) => ({ x, y: pluck(history, column), mode: "lines", showlegend: false, ...style });
  const band = { name: "interval", line: { width: 0 }, fillcolor: themeColour("band") };
  const anyDay = { name: "sequential interval", line: { color: themeColour("muted"), width: 1, dash: "dot" } };
  const traces = [
    edge("lift_low", band),
    edge("lift_high", { ...band, fill: "tonexty", showlegend: true }),
    edge("sequential_low", anyDay),
    edge("sequential_high", { ...anyDay, showlegend: true }),
    { x, y: pluck(history, "lift"), ...armStyle("lift", 1) },
  ];
  return chart("Cumulative lift", traces, { xaxis, yaxis: { tickformat: "+.2~%", ...FROM_ZERO } });
}

function pValueChart(history, xaxis) {
  const trace = (column, style) => ({
    x: pluck(history, "as_of_date"),
    y: pluck(history, column).map((p) => (p === null ? null : Math.max(p, SMALLEST_P_DRAWN))),
    text: pluck(history, column).map(formatP),
    hoverinfo: "x+name+text",
    ...style,
  });
  const line = { color: themeColour("text"), width: 1 };
  const alpha = { type: "line", xref: "paper", x0: 0, x1: 1, y0: experiment.alpha, y1: experiment.alpha, line };
  const traces = [trace("p_adjusted", armStyle("adjusted", 1)), trace("p_value", armStyle("plain", 0))];
  const yaxis = { type: "log", tickformat: "~g", dtick: 1 };
  return chart(`p-value by day, against ${experiment.alpha}`, traces, { xaxis, yaxis, shapes: [alpha] });
}

function histogramChart(row, arms) {
  const traces = arms.flatMap((variant, index) =>
    select("histograms", { ...subjectOf(row), variant }).map((histogram) => {
      const y = Object.keys(histogram)
        .filter((name) => name.startsWith("bin_"))
        .map((name) => histogram[name]);
      const x = y.map((_, bin) => histogram.low + (bin + 0.5) * histogram.width);
      return { type: "bar", x, y, opacity: 0.6, ...armStyle(variant, index) };
    }),
  );
  const measure = row.metric_kind === "quantile" ? "share of rows under the arm's quantile" : "value";
  const whyEmpty =
    row.metric_kind === "formula" ? "A formula has no buckets of its own." : "The buckets are empty or all alike.";
  return chart(`Buckets by ${measure}, latest day`, traces, { barmode: "overlay", bargap: 0.05, whyEmpty });
}

function unitsChart(history, arms, xaxis) {
  const x = pluck(history, "as_of_date");
  const traces = ["control_units", "units"].map((column, index) => ({
    x,
    y: pluck(history, column),
    ...armStyle(arms[index], index),
  }));
  return chart("Units so far", traces, { xaxis, yaxis: FROM_ZERO });
}

function slices(row) {
  const rows = everyoneFirst(
    select("results", { metric: row.metric, variant: row.variant, as_of_date: row.as_of_date }),
  );
  if (rows.length < 2) return null;
  const reach = axisReach(rows);
  const line = (slice) => {
    const href = linkTo(subjectOf(slice));
    const name = element("span", {}, element("a", { href }, formatSlice(slice)), small(whyNoVerdict(slice)));
    return element("div", { className: "lift" }, name, liftBar(slice, reach), liftText(slice), verdictLabel(slice));
  };
  const heading = element("div", { className: "lift" }, element("b", {}, "Slices"), axis(reach));
  return element("div", { className: "slices" }, heading, ...rows.map(line));
}
