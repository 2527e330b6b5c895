// The monitor's windows, drawn once their section is opened.

const windows = document.getElementById("windows");
const windowSlice = windows.querySelector("select");

function drawWindows() {
  if (!windows.open) return;
  const rows = select("windows", JSON.parse(windowSlice.value));
  const isControl = (variant) => experiment.variants.startsWith(`${variant},`);
  const arms = distinct(columnsOf("windows").variant).sort((a, b) => isControl(b) - isControl(a));
  const xaxis = { type: "date" };
  const charts = distinct(pluck(rows, "metric"))
    .sort()
    .flatMap((metric) => {
      const own = rows.filter((row) => row.metric === metric);
      return [
        chart(metric, armLines(own, arms, "window_start", "mean"), { xaxis }),
        chart(`Rows of ${metric}`, armLines(own, arms, "window_start", "row_count"), { xaxis, yaxis: FROM_ZERO }),
      ];
    });
  redraw(windows.querySelector(".charts"), ...charts);
}

windowSlice.append(...sliceOptions("windows"));
windows.addEventListener("toggle", drawWindows);
windowSlice.addEventListener("change", drawWindows);
darkTheme.addEventListener("change", drawWindows);
