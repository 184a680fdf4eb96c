// The bet list: columns of numbers, of which one page at a time becomes rows.
const PAGE = 20;
const { count, keys, names, packed } = payload.bets;
const byId = (id) => document.getElementById(id);

async function unpack() {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  return Object.fromEntries(keys.map((key, i) => [key, new Float32Array(buffer, 4 * count * i, count)]));
}
const bets = await unpack();

function format(digits, options = {}) {
  const places = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const writer = new Intl.NumberFormat("en", { ...places, ...options });
  return (value) => (Number.isNaN(value) ? "–" : writer.format(value));
}
const signed = { signDisplay: "exceptZero" };
const [whole, amount, gain] = [format(0), format(2), format(2, signed)];
const share = format(1, { style: "percent" });
const edge = format(1, { style: "percent", ...signed });
const nameOf = (key, bet) => names[key][bets[key][bet]];
const varies = (key) => bets[key].some((value) => value !== bets[key][0]);
const repeated = varies("repeat");

function pick(bet) {
  const [line, market] = [bets.line[bet], nameOf("market", bet)];
  const start = market?.endsWith("handicap") && line > 0 ? "+" : "";
  const lay = nameOf("side", bet) === "lay" ? "lay " : "";
  return `${lay}${nameOf("selection", bet)}${Number.isNaN(line) ? "" : ` ${start}${line}`}`;
}

const text = (title, key, write = (bet) => nameOf(key, bet)) => ({ title, key, write, kind: "text" });
const figure = (title, key, write) => ({ title, key, write: (bet) => write(bets[key][bet]), kind: "" });
const columns = [
  text("Date", "date", (bet) => new Date(bets.date[bet] * 864e5).toISOString().slice(0, 10)),
  text("Strategy", "strategy"),
  repeated && figure("Repeat", "repeat", whole),
  varies("league") && text("League", "league"),
  text("Home", "home"),
  text("Away", "away"),
  varies("market") && text("Market", "market"),
  text("Bet", "selection", pick),
  varies("bookmaker") && text("Bookmaker", "bookmaker"),
  figure("Odds", "odds", format(2, { maximumFractionDigits: 3 })),
  figure("Probability", "probability", share),
  figure("Edge", "edge", edge),
  figure("CLV", "closing_edge", edge),
  figure("Stake", "stake", amount),
  figure("Profit", "profit", gain),
].filter(Boolean);

const list = { order: new Uint32Array(count).map((_, i) => i), kept: [], page: 0, filters: {} };

function sortBy(key, direction) {
  const values = bets[key].map((value) => (Number.isNaN(value) ? Infinity : direction * value));
  list.order.sort((a, b) => values[a] - values[b] || a - b);
  for (const column of columns) {
    const way = direction > 0 ? "ascending" : "descending";
    column.heading.ariaSort = column.key === key ? way : null;
  }
  filter();
}

// Each term must be part of one name of the bet, so "West Ham" is not West Brom v Fulham.
function searches() {
  const fold = (words) => words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const terms = fold(byId("search").value).split(",").map((term) => term.trim());
  return terms.filter(Boolean).map((term) => {
    const found = Object.keys(names)
      .map((key) => [bets[key], names[key].map((name) => fold(name).includes(term))])
      .filter(([, matches]) => matches.includes(true));
    return (bet) => found.some(([codes, matches]) => matches[codes[bet]]);
  });
}

function filter() {
  const tests = [...Object.values(list.filters).filter(Boolean), ...searches()];
  list.kept = list.order.filter((bet) => tests.every((test) => test(bet)));
  let [staked, profit] = [0, 0];
  for (const bet of list.kept) {
    if (Number.isNaN(bets.profit[bet])) continue;
    staked += bets.stake[bet];
    profit += bets.profit[bet];
  }
  const money = `staked ${amount(staked)}, profit ${gain(profit)}, ROI ${edge(profit / staked)}`;
  const over = repeated ? ", over all repeats" : "";
  byId("totals").textContent = `${whole(list.kept.length)} of ${whole(count)} bets${over}: ${money}`;
  turnTo(0);
}

function turnTo(page) {
  const pages = Math.max(Math.ceil(list.kept.length / PAGE), 1);
  const rows = Array.from(list.kept.subarray(page * PAGE, (page + 1) * PAGE), (bet) => {
    const cells = columns.map(({ title, key, write, kind }) => {
      const cell = element("td", { className: `${key} ${kind}` }, write(bet));
      if (kind !== "text") cell.dataset.label = title;
      return cell;
    });
    cells.at(-1).classList.toggle("won", bets.profit[bet] > 0);
    return element("tr", {}, ...cells);
  });
  list.page = page;
  byId("bet-list").tBodies[0].replaceChildren(...rows);
  byId("place").textContent = `Page ${whole(page + 1)} of ${whole(pages)}`;
  byId("earlier").disabled = page === 0;
  byId("later").disabled = page === pages - 1;
}

function addFilter(label, any, options, test) {
  const select = picker(label, [any, ...options], 0, (place) => {
    list.filters[label] = place && ((bet) => test(bet, place - 1));
    filter();
  });
  document.querySelector(".filters").append(select);
}

for (const key of ["strategy", "season", "league", "market", "selection"].filter(varies)) {
  addFilter(key, `Any ${key}`, names[key], (bet, code) => bets[key][bet] === code);
}
const SIGNS = { Won: 1, Lost: -1, Returned: 0, "No result": NaN };
const signs = Object.values(SIGNS);
addFilter("result", "Any result", Object.keys(SIGNS), (bet, place) =>
  Object.is(Math.sign(bets.profit[bet] + 0), signs[place]),
);
for (const column of columns) {
  const onclick = () => sortBy(column.key, column.heading.ariaSort === "ascending" ? -1 : 1);
  const button = element("button", { onclick }, column.title);
  column.heading = element("th", { className: column.kind, scope: "col" }, button);
  byId("bet-list").tHead.rows[0].append(column.heading);
}
byId("search").oninput = filter;
byId("earlier").onclick = () => turnTo(list.page - 1);
byId("later").onclick = () => turnTo(list.page + 1);
sortBy("date", -1);
