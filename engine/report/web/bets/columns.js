// The bets, as columns in order of match. A text is its place among that column's `names`.
const { count, names } = payload.bets;

async function unpack({ packed, arrays }) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const columns = {};
  let start = 0;
  for (const [key, kind] of Object.entries(arrays)) {
    columns[key] = new window[`${kind}Array`](buffer, start, count);
    start += columns[key].byteLength;
  }
  return columns;
}
const bets = await unpack(payload.bets);

bets.match = new Uint32Array(count);
for (let i = 1, { date, home, away, match } = bets; i < count; i++) {
  match[i] = match[i - 1] + (date[i] !== date[i - 1] || home[i] !== home[i - 1] || away[i] !== away[i - 1]);
}

const nameOf = (key, bet) => names[key][bets[key][bet]];
const labelOf = (key, name) => payload.bets.labels[key]?.[names[key].indexOf(name)] || name || "none";
const titleOf = (key) => payload.bets.splits[key]?.[0] ?? key;
const repeated = bets.repeat.some((repeat) => repeat > 0);

// What the bet backs, with the sides' names. A log's own words for a bet stay as they are.
function betOf(bet) {
  const words = nameOf("bet", bet);
  if (nameOf("market", bet) === "other") return words;
  return words.replace(/\{(home|away)\}/g, (_, side) => nameOf(side, bet));
}

// A test of whether a bet's name in this column passes.
function named(key, passes) {
  const [codes, passed] = [bets[key], names[key].map(passes)];
  return (bet) => passed[codes[bet]];
}
