// A chart's legend: a button for each line, which hides or shows it.
const unescaped = (label) => label.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

function legendKey(chart, trace) {
  const block = trace.type === "bar" || trace.fill;
  const mark = element("i", { className: block ? "block" : trace.line?.dash ?? trace.marker.symbol });
  mark.style.color = (trace.line ?? trace.marker).color;
  const key = button(() => {
    key.ariaPressed = chart.toggle(trace);
  }, mark, unescaped(trace.name));
  key.ariaPressed = trace.visible;
  return key;
}

// Lines that start hidden wait behind one button, so that the legend is never cut off.
function drawLegend(chart) {
  const legend = chart.figure.querySelector(".legend");
  const { showlegend = true } = { ...chart.layout, ...chart.view?.layout };
  const named = chart.traces.filter((trace) => showlegend && trace.name && trace.showlegend !== false);
  const waiting = named.filter((trace) => !trace.visible && !chart.toggled.has(trace.name));
  const keysOf = (traces) => traces.map((trace) => legendKey(chart, trace));
  legend.replaceChildren(...keysOf(named.filter((trace) => !waiting.includes(trace))));
  if (waiting.length) {
    const more = button(() => {
      const keys = keysOf(waiting);
      more.replaceWith(...keys);
      keys[0].focus();
    }, `${waiting.length} more…`);
    legend.append(more);
  }
}
