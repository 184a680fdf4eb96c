// The list of the slice's bets, of which one page at a time becomes rows.
const PAGE = 20;
const text = (title, key, write = (bet) => nameOf(key, bet) || "–") => ({ title, key, write, kind: "text" });
const figure = (title, key, write) => bets[key].some(Number.isFinite) && { title, key, write: (bet) => write(bets[key][bet]), kind: "figure" };
const has = (key) => names[key].some(Boolean);
const price = format(2, { maximumFractionDigits: 3 });
const columns = [
  text("Date", "date"),
  names.strategy.length > 1 && { ...text("Strategy", "strategy"), shown: allStrategies },
  has("member") && { ...text("Member", "member"), shown: () => slice.kept.some((bet) => nameOf("member", bet)) },
  repeated && figure("Repeat", "repeat", whole),
  names.league.length > 1 && text("League", "league", (bet) => labelOf("league", nameOf("league", bet))),
  text("Match", "home", (bet) => [nameOf("home", bet), nameOf("away", bet)].filter(Boolean).join(" v ")),
  has("score") && text("Score", "score"),
  text("Market", "market", (bet) => labelOf("market", nameOf("market", bet))),
  text("Bet on", "bet", betOf),
  text("Bookmaker", "bookmaker"),
  figure("Odds", "odds", price),
  figure("Fair close", "closing_odds", amount),
  figure("Chance", "probability", share),
  figure("Edge", "edge", rate),
  figure("CLV", "closing_edge", rate),
  figure("Stake", "stake", amount),
  text("Outcome", "outcome"),
  { title: "Profit", key: "profit", write: (bet) => gain(bets.profit[bet]), kind: "figure" },
].filter(Boolean);

// The state's `sort` is a column's key, after a minus if the greatest come first.
function sorting() {
  const asked = state.get("sort") ?? "";
  const key = asked.replace(/^-/, "");
  return columns.some((column) => column.key === key) ? [key, asked === key ? 1 : -1] : ["date", -1];
}

// A column of texts sorts by what it shows, where that is not the order of its names.
function sortValues(key) {
  if (key !== "bet" && key !== "league") return bets[key];
  const [{ write }, values] = [columns.find((column) => column.key === key), new Float32Array(count)];
  const texts = Array.from(slice.kept, write);
  const places = new Map([...new Set(texts)].sort(new Intl.Collator("en").compare).map((each, i) => [each, i]));
  slice.kept.forEach((bet, i) => (values[bet] = places.get(texts[i])));
  return values;
}

let listed; // the slice, in the list's order
watch(() => {
  const [key, direction] = sorting();
  if (key === "date") {
    listed = direction > 0 ? slice.kept : slice.kept.toReversed();
  } else {
    const values = Float32Array.from(sortValues(key), (value) => (Number.isNaN(value) ? Infinity : direction * value));
    listed = slice.kept.toSorted((a, b) => values[a] - values[b] || a - b);
  }
}, () => [sliceInputs(), sorting()]);

const pageCount = () => Math.max(Math.ceil(listed.length / PAGE), 1);
const pageShown = () => Math.min(Math.max(parseInt(state.get("page")) || 1, 1), pageCount());

function listRow(bet, shown) {
  const cells = shown.map(({ title, key, write, kind }) => {
    const cell = element("td", { className: `${key} ${kind}` }, write(bet));
    cell.dataset.label = title;
    return cell;
  });
  cells.at(-1).classList.toggle("won", bets.profit[bet] > 0);
  return element("tr", {}, ...cells);
}

for (const column of columns) {
  const sort = () => update({ sort: `${sorting()}` === `${column.key},1` ? `-${column.key}` : column.key, page: null });
  column.heading = element("th", { className: column.kind, scope: "col" }, button(sort, column.title));
  byId("bet-list").tHead.rows[0].append(column.heading);
}

// A phone has no room for the headings, and sorts by this menu.
const sortMenu = Object.assign(menu("sort", (sort) => update({ sort, page: null })), { id: "sort" });
const sorts = new Map(columns.flatMap(({ key, title }) => [[key, `${title} ↑`], [`-${key}`, `${title} ↓`]]));
byId("download").before(sortMenu);

for (const [id, step] of [["earlier", -1], ["later", 1]]) {
  const turn = () => update({ page: pageShown() + step }, { replace: true });
  byId(id).onclick = () => byId(id).ariaDisabled === "true" || turn();
}

watch(() => {
  const [page, [key, direction]] = [pageShown(), sorting()];
  for (const column of columns) {
    column.heading.hidden = !(column.shown?.() ?? true);
    column.heading.ariaSort = column.key !== key ? null : direction > 0 ? "ascending" : "descending";
  }
  fill(sortMenu, [...sorts.keys()], direction > 0 ? key : `-${key}`, (sort) => sorts.get(sort));
  const shown = columns.filter((column) => !column.heading.hidden);
  const rows = Array.from(listed.subarray((page - 1) * PAGE, page * PAGE), (bet) => listRow(bet, shown));
  byId("bet-list").tBodies[0].replaceChildren(...rows);
  byId("place").textContent = `Page ${whole(page)} of ${whole(pageCount())}`;
  // A button that is `disabled` would drop the keyboard's focus.
  byId("earlier").ariaDisabled = page === 1;
  byId("later").ariaDisabled = page === pageCount();
}, () => [sliceInputs(), sorting(), state.get("page")]);
