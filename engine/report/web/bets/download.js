// The list as CSV, in its order. An apostrophe keeps a spreadsheet from running a name such as =1+1.
const quoted = (words) => `"${words.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
const textField = (key) => [key, (bet) => quoted(nameOf(key, bet))];
const numberField = (key) => [key, (bet) => (Number.isNaN(bets[key][bet]) ? "" : Number(bets[key][bet].toPrecision(7)))];
const fields = [
  ...["date", "strategy", "member", "league", "season", "home", "away", "score", "market", "selection"].filter(has).map(textField),
  numberField("line"),
  ["bet", (bet) => quoted(betOf(bet))],
  textField("bookmaker"),
  ...["odds", "closing_odds", "probability", "edge", "closing_edge", "stake", "profit"].map(numberField),
  textField("outcome"),
  ...(repeated ? [numberField("repeat")] : []),
];

byId("download").onclick = () => {
  const lines = [fields.map(([key]) => key), ...Array.from(listed, (bet) => fields.map(([, write]) => write(bet)))];
  // Without the byte-order mark, Excel misreads accents.
  const file = new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "bets.csv" }).click();
};
