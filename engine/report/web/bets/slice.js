// The one filter: the bets that pass the strategy, the search and every `only.KEY` of the state.
const ONLY = "only.";
const slice = { terms: [], filters: [], kept: new Uint32Array(), unread: [] };
const filtersInUse = () =>
  [...state]
    .filter(([key]) => key.startsWith(ONLY) && Object.hasOwn(names, key.slice(ONLY.length)))
    .map(([key, name]) => [key.slice(ONLY.length), name]);
const sliceInputs = () => [allStrategies() || choice("strategy"), state.get("search"), filtersInUse()];
const isNarrowed = () => slice.terms.length + slice.filters.length > 0;

function only(key, name) {
  if (key === "strategy") choose(key, name);
  else update({ [ONLY + key]: name, page: null });
}

watch(() => {
  slice.terms = readSearch(state.get("search") ?? "");
  slice.unread = slice.terms.filter((term) => !term.test);
  slice.filters = filtersInUse();
  const tests = [
    ...(allStrategies() ? [] : [is("strategy", choice("strategy"))]),
    ...slice.filters.map(([key, name]) => is(key, name)),
    ...slice.terms.map((term) => term.test ?? (() => false)),
  ];
  const kept = new Uint32Array(count);
  let size = 0;
  for (let bet = 0; bet < count; bet++) if (tests.every((test) => test(bet))) kept[size++] = bet;
  slice.kept = kept.subarray(0, size);
}, sliceInputs);

// The slice's settled bets, added up for each name of a column that has any, or else all together.
// Bets on one match are taken to win or lose together, which errs on the wide side of luck.
function addUp(key) {
  const groups = (names[key] ?? [""]).map((name) => ({
    ...{ name, bets: 0, staked: 0, profit: 0, closed: 0, byClose: 0, byMarket: 0 },
    ...{ variance: 0, match: -1, deviation: 0 },
  }));
  const { stake, profit, closing_edge, market_edge, spread, match } = bets;
  const [{ kept }, codes] = [slice, bets[key]];
  for (let i = 0; i < kept.length; i++) {
    const bet = kept[i];
    if (Number.isNaN(profit[bet])) continue;
    const group = groups[codes ? codes[bet] : 0];
    group.bets++;
    group.staked += stake[bet];
    group.profit += profit[bet];
    if (!Number.isNaN(closing_edge[bet])) {
      group.closed += stake[bet];
      group.byClose += stake[bet] * closing_edge[bet];
    }
    if (!Number.isNaN(market_edge[bet])) group.byMarket += stake[bet] * market_edge[bet];
    if (group.match !== match[bet]) {
      group.variance += group.deviation ** 2;
      group.match = match[bet];
      group.deviation = 0;
    }
    group.deviation += stake[bet] * spread[bet];
  }
  return groups.filter((group) => group.bets).map((group) => {
    const expected = group.byMarket / group.staked;
    const luck = (1.96 * Math.sqrt(group.variance + group.deviation ** 2)) / group.staked;
    const ratios = { roi: group.profit / group.staked, clv: group.byClose / group.closed };
    return { ...group, ...ratios, low: expected - luck, high: expected + luck };
  });
}
