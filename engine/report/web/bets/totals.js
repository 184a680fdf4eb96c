// What the slice comes to: a sentence, a word on luck, and its profit over time.
const listing = (groups) => groups.map(({ name, bets }) => `${labelOf("market", name)} (${whole(bets)})`).join(", ");

function totalsOf(total) {
  if (slice.unread.length) return "No total, until each part of the search means one thing.";
  const open = slice.kept.length - (total?.bets ?? 0);
  const chosen = allStrategies() ? names.strategy : [choice("strategy")];
  const whose = chosen.length > 1 ? " of all strategies" : ` of “${chosen[0]}”`;
  const since = count < payload.bets.total ? ` since ${names.date[0]}` : "";
  const bets = `${whole(total?.bets ?? 0)} settled ${total?.bets === 1 ? "bet" : "bets"}${whose}${since}`;
  const money = total ? `: staked ${amount(total.staked)}, profit ${gain(total.profit)}, ROI ${rate(total.roi)}` : "";
  const clv = total?.closed ? `, CLV ${rate(total.clv)}` : "";
  return `${bets}${repeated ? ", over all repeats" : ""}${money}${clv}.${open ? ` Also ${whole(open)} with no result.` : ""}`;
}

// "draw" is a selection of several markets, so a narrowed total says which it holds.
function remarksOn(total) {
  if (!total || !isNarrowed()) return [];
  const markets = addUp("market");
  const remarks = markets.length > 1 ? [element("span", {}, `They are on ${listing(markets)}. `)] : [];
  if (total.profit > 0) {
    const range = `If the market is right, luck takes the ROI of such bets as high as ${rate(total.high)}.`;
    const caution = "This slice was picked with the results known, and some slice always looks good.";
    remarks.push(element("span", { className: "warning" }, `${caution} ${range} Test it on other seasons before you trust it.`));
  }
  return remarks;
}

const sliceChart = new Chart(byId("slice"), payload.bets.chart);

function drawSlice() {
  const days = addUp("date");
  const [profit, byClose] = sliceChart.views[0].traces;
  for (const [trace, key] of [[profit, "profit"], [byClose, "byClose"]]) {
    let total = 0;
    Object.assign(trace, { x: days.map((day) => day.name), y: days.map((day) => (total += day[key])) });
  }
  byClose.showlegend = days.some((day) => day.closed);
  if (!byClose.showlegend) byClose.y = [];
  byId("slice").hidden = days.length < 2;
  sliceChart.refresh();
}

watch(() => {
  const [total] = addUp();
  for (const line of every(".totals")) line.textContent = totalsOf(total);
  byId("remarks").replaceChildren(...remarksOn(total));
  byId("slice").hidden = true;
  if (isNarrowed()) drawSlice();
}, sliceInputs);
