// A table for each way to split the slice. A row narrows the filter, and leads to its bets.
const SPLITS = { strategy: ["strategy", "Each of them, on these bets alone."], ...payload.bets.splits };
const HEADINGS = ["Bets", "Profit", "ROI", "CLV", "Luck"];
const standsApart = (group) => group.profit > 0 && group.roi > group.high;

// The ROI as a dot on its range of luck, to the scale of its table.
function luckBar({ roi, low, high }, [least, most]) {
  const bar = element("span", { className: "range", title: `Luck gives ${rate(low)} to ${rate(high)}` }, element("i"));
  const within = (value) => Math.min(Math.max(value, least), most);
  const places = { least, most, low: within(low), high: within(high), at: within(roi) };
  for (const [key, value] of Object.entries(places)) bar.style.setProperty(`--${key}`, value);
  return bar;
}

// The few bets of a small group would squeeze all the others, so the scale follows the middling ones.
function scaleOf(groups) {
  const reaches = groups.map(({ roi, low, high }) => Math.max(Math.abs(roi), -low, high)).sort((a, b) => a - b);
  const reach = Math.min(reaches.at(-1), 2 * reaches[(reaches.length - 1) >> 1]) || 1;
  return [-reach, reach];
}

function breakdownRow(key, group, scale) {
  const onclick = () => {
    only(key, group.name);
    goTo(byId("bets"));
  };
  const name = element("th", { scope: "row" }, element("button", { type: "button" }, labelOf(key, group.name)));
  const cells = [whole(group.bets), gain(group.profit), rate(group.roi), rate(group.clv), luckBar(group, scale)];
  const className = standsApart(group) ? "apart" : "";
  return element("tr", { onclick, className }, name, ...cells.map((cell) => element("td", {}, cell)));
}

function breakdownCard(key, groups, slices) {
  const [title, question] = SPLITS[key];
  const scale = scaleOf(groups);
  const head = element("tr", {}, ...["", ...HEADINGS].map((text) => element("th", { scope: "col" }, text)));
  const body = element("tbody", {}, ...groups.map((group) => breakdownRow(key, group, scale)));
  const table = element("table", { ariaLabel: `By ${title}` }, element("thead", {}, head), body);
  const parts = [element("h3", {}, `By ${title}`), element("p", { className: "reading" }, question), element("div", { className: "scroll" }, table)];
  if (groups.some(standsApart)) {
    const caution = `Marked rows beat their range of luck. Luck alone takes 1 slice in 40 there, or more if they are small, and these tables have ${slices}. Test it on other seasons.`;
    parts.push(element("p", { className: "warning doubt" }, caution));
  }
  return element("div", { className: "card split", id: `by-${key}` }, ...parts);
}

watch(() => {
  const splits = Object.keys(SPLITS)
    .filter((key) => names[key].length > 1)
    .map((key) => [key, addUp(key)])
    .filter(([, groups]) => groups.length > 1);
  const slices = splits.reduce((sum, [, groups]) => sum + groups.length, 0);
  byId("splits").replaceChildren(...splits.map(([key, groups]) => breakdownCard(key, groups, slices)));
}, sliceInputs);
