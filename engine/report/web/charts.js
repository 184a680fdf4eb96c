// Draws each chart as it nears the screen, so that a long page opens at once.
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const touch = matchMedia("(pointer: coarse)").matches;
const { chosen } = payload; // by picker: choosing a strategy in one chart chooses it in all

function isDark() {
  const theme = document.documentElement.dataset.theme;
  return theme ? theme === "dark" : systemDark.matches;
}

// A copy in the present theme's colours, which plotly is free to alter.
function themed(value) {
  const swaps = isDark() ? payload.dark : {};
  return JSON.parse(JSON.stringify(value), (key, v) => (key.endsWith("color") && swaps[v]) || v);
}

function unescaped(label) {
  return label.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

class Chart {
  constructor(figure) {
    Object.assign(this, payload.charts[figure.dataset.chart], { figure, visible: new Map() });
    this.plot = figure.querySelector(".plot");
    this.near = false;
    this.choose();
  }

  // Narrows the views picker by picker. A choice that this chart lacks falls to its first.
  choose(focused) {
    let views = this.views;
    const pickers = Object.keys(views[0].choice).map((name) => {
      const options = [...new Set(views.map((view) => view.choice[name]))];
      const place = Math.max(options.indexOf(chosen[name]), 0);
      views = views.filter((view) => view.choice[name] === options[place]);
      const select = picker(name, options, place, (index) => {
        chosen[name] = options[index];
        for (const chart of charts) chart.choose(chart === this && name);
      });
      return Object.assign(select, { name, disabled: options.length === 1 });
    });
    this.figure.querySelector(".pickers").replaceChildren(...pickers);
    pickers.find((select) => select.name === focused)?.focus();
    this.view = views[0];
    this.plot.style.minHeight = `${this.view.layout.height ?? this.layout.height ?? 300}px`;
    this.refresh();
  }

  refresh() {
    this.traces = themed(this.view.traces);
    for (const trace of this.traces) {
      const wanted = !trace.visible || Object.values(chosen).includes(unescaped(trace.name));
      trace.visible = this.visible.get(trace.name) ?? wanted;
    }
    const named = this.traces.filter((trace) => trace.name && trace.showlegend !== false);
    const { showlegend = true } = { ...this.layout, ...this.view.layout };
    const keys = showlegend ? named.map((trace) => this.key(trace)) : [];
    this.figure.querySelector(".legend").replaceChildren(...keys);
    this.stale = true;
    if (this.near) this.draw();
  }

  key(trace) {
    const block = trace.type === "bar" || trace.fill;
    const mark = element("i", { className: block ? "block" : trace.line?.dash ?? trace.marker.symbol });
    mark.style.color = (trace.line ?? trace.marker).color;
    const button = element("button", { ariaPressed: trace.visible }, mark, unescaped(trace.name));
    button.onclick = () => {
      const shown = (button.ariaPressed = !trace.visible);
      for (const other of this.traces) {
        if (other === trace || (trace.legendgroup && other.legendgroup === trace.legendgroup)) {
          this.visible.set(other.name, (other.visible = shown));
        }
      }
      this.draw();
    };
    return button;
  }

  draw() {
    this.stale = false;
    const layout = {
      ...themed({ ...this.layout, ...this.view.layout, template: payload.template }),
      margin: { l: 8, r: 12, t: 8, b: 8 },
      showlegend: false,
      dragmode: touch ? false : "zoom", // a finger must scroll the page
      height: this.plot.clientHeight,
      width: this.plot.clientWidth,
    };
    Plotly.react(this.plot, [...this.traces], layout, { displayModeBar: false, showTips: false });
  }
}

const charts = [...document.querySelectorAll("[data-chart]")].map((figure) => new Chart(figure));

for (const chart of charts) {
  const approach = (entries) => {
    chart.near = entries.at(-1).isIntersecting;
    if (chart.near && chart.stale) chart.draw();
  };
  new IntersectionObserver(approach, { rootMargin: "200px" }).observe(chart.figure);
  new ResizeObserver(() => {
    const { layout, clientWidth, clientHeight } = chart.plot;
    if (layout && (layout.width !== clientWidth || layout.height !== clientHeight)) chart.refresh();
  }).observe(chart.plot);
}

const refreshAll = () => charts.forEach((chart) => chart.refresh());
systemDark.addEventListener("change", refreshAll);
document.getElementById("theme").onclick = () => {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  refreshAll();
};
addEventListener("beforeprint", () => charts.forEach((chart) => chart.draw()));
