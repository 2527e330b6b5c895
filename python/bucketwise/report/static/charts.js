// All that the report asks of Plotly, which is large and so is loaded with the first chart.

const FROM_ZERO = { rangemode: "tozero" };
const darkTheme = matchMedia("(prefers-color-scheme: dark)");
let plotlyLoaded;

const loadPlotly = () =>
  (plotlyLoaded ??= new Promise((onload, onerror) =>
    document.head.append(element("script", { src: "plotly.min.js", onload, onerror })),
  ));

const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// Plotly reads tags in a trace's name.
const escapeTags = (text) => element("span", {}, text).innerHTML;

/** Control is grey and dashed. No arm is green or red, which are kept for verdicts. */
function armStyle(name, index) {
  const color = themeColour(index ? `arm-${1 + ((index - 1) % 3)}` : "muted");
  return { name: escapeTags(name), marker: { color, size: 4 }, line: { color, dash: index ? "solid" : "4px,2px" } };
}

/** A line for each of `arms`, control first. */
function armLines(rows, arms, x, y) {
  return arms.map((arm, index) => {
    const own = rows.filter((row) => row.variant === arm);
    return { x: pluck(own, x), y: pluck(own, y), ...armStyle(arm, index) };
  });
}

/** Replaces what `parent` holds, and frees the charts that were in it. */
function redraw(parent, ...children) {
  for (const plot of parent.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
  parent.replaceChildren(...children);
}

/** A captioned chart. If no trace has a value, `whyEmpty` stands in its place. */
function chart(caption, traces, { xaxis, yaxis, whyEmpty = "There are no values to show.", ...layout } = {}) {
  const figure = (content) => element("figure", {}, element("figcaption", {}, caption), content);
  if (!traces.some((trace) => trace.y.some((value) => value !== null))) return figure(small(whyEmpty));

  const plot = element("div", { className: "chart" });
  const grid = {
    gridcolor: themeColour("line"),
    zerolinecolor: themeColour("muted"),
    automargin: true,
    fixedrange: true,
  };
  const theme = {
    font: { color: themeColour("text"), family: "system-ui, sans-serif", size: 11 },
    paper_bgcolor: themeColour("card"),
    plot_bgcolor: themeColour("card"),
    margin: { l: 10, r: 10, t: 10, b: 10 },
    hovermode: "x unified",
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    xaxis: { ...grid, showgrid: false, ...xaxis },
    yaxis: { ...grid, ...yaxis },
  };
  const draw = () => Plotly.newPlot(plot, traces, { ...theme, ...layout }, { displayModeBar: false, responsive: true });
  loadPlotly().then(() => plot.isConnected && draw());
  return figure(plot);
}
