// Draws each chart as it nears the screen, so that a long page opens at once.
const touch = matchMedia("(pointer: coarse)").matches;
const charts = [];

// A copy in the present theme's colours, which plotly is free to alter.
function themed(value) {
  const swaps = isDark() ? payload.dark : {};
  return JSON.parse(JSON.stringify(value), (key, v) => (key.endsWith("color") && swaps[v]) || v);
}

// A line of many stands out if it is the page's choice, or one of the pair being compared.
function standsOut({ meta: [name, value] = [] }) {
  return Boolean(name) && (isChosen(name, value) || pairKeys.some((key) => state.get(key) === value));
}

class Chart {
  constructor(figure, { layout, views }) {
    Object.assign(this, { figure, layout, views, toggled: new Map(), near: false });
    this.plot = figure.querySelector(".plot");
    this.menus = Object.keys(views[0].choice).map((name) => menu(name, (value) => choose(name, value)));
    figure.querySelector(".pickers")?.append(...this.menus);
    const choices = () => Object.keys(views[0].choice).map(choice);
    watch(() => this.refresh(), () => [choices(), views[0].traces.map(standsOut), isDark()]);
    const approach = (entries) => {
      this.near = entries.at(-1).isIntersecting;
      if (this.near && this.stale) this.draw();
    };
    new IntersectionObserver(approach, { rootMargin: "200px" }).observe(figure);
    new ResizeObserver(() => {
      const { layout, clientWidth, clientHeight } = this.plot;
      if (layout && (layout.width !== clientWidth || layout.height !== clientHeight)) this.redraw();
    }).observe(this.plot);
    charts.push(this);
  }

  // Narrows the views menu by menu. Another strategy's or model's never stands in for a missing one.
  pick() {
    let views = this.views;
    for (const select of this.menus) {
      const name = select.ariaLabel;
      const options = payload.options[name] ?? [...new Set(views.map((view) => view.choice[name]))];
      const chosen = options.includes(choice(name)) ? choice(name) : options[0];
      views = views.filter((view) => view.choice[name] === chosen);
      fill(select, options, chosen);
      select.hidden = options.length < (name in payload.options ? 2 : 1);
      select.disabled = options.length < 2;
    }
    return views[0];
  }

  refresh() {
    const view = (this.view = this.pick());
    this.figure.querySelector(".note").textContent = view?.note ?? "There is nothing to draw for this choice.";
    this.plot.hidden = !view || view.is_blank;
    this.plot.style.minHeight = `${view?.layout.height ?? this.layout.height ?? 300}px`;
    this.plot.style.minWidth = `${view?.layout.meta?.least_width ?? 0}px`;
    this.traces = themed(this.plot.hidden ? [] : view.traces);
    const focused = this.traces.length > 1 && this.traces.some(standsOut);
    for (const trace of this.traces) {
      trace.visible = standsOut(trace) || (this.toggled.get(trace.name) ?? !trace.visible);
      if (focused && standsOut(trace)) trace.line.width = 2.4;
      else if (focused) trace.opacity = 0.45;
    }
    drawLegend(this);
    this.redraw();
  }

  toggle(trace) {
    const shown = !trace.visible;
    for (const other of this.traces) {
      if (other === trace || (trace.legendgroup && other.legendgroup === trace.legendgroup)) {
        this.toggled.set(other.name, (other.visible = shown));
      }
    }
    this.draw();
    return shown;
  }

  redraw() {
    this.stale = true;
    if (this.near) this.draw();
  }

  draw() {
    if (!this.plot.clientWidth) return;
    this.stale = false;
    const layout = {
      ...themed({ ...this.layout, ...this.view.layout, template: payload.template }),
      margin: { l: 8, r: 12, t: 8, b: 8 },
      showlegend: false,
      dragmode: touch ? false : "zoom", // a finger must scroll the page
      height: this.plot.clientHeight,
      width: this.plot.clientWidth,
    };
    const traces = this.traces.toSorted((a, b) => standsOut(a) - standsOut(b));
    // Plotly's `react` would keep the whiskers in the last theme's colour.
    Plotly.newPlot(this.plot, traces, layout, { displayModeBar: false, showTips: false });
  }
}

for (const figure of every("[data-chart]")) new Chart(figure, payload.charts[figure.dataset.chart]);
addEventListener("beforeprint", () => charts.forEach((chart) => chart.draw()));
