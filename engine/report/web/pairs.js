// Two menus over a table of pairs, which narrow it to the pairs of one rival, or to one pair.
const pairKeys = [];

for (const card of every("[data-pairs]")) {
  const rows = every("[data-pair]", card).map((row) => [row, JSON.parse(row.dataset.pair)]);
  const names = [...new Set(rows.flatMap(([, pair]) => pair))].sort();
  const keys = ["first", "second"].map((place) => `${card.dataset.pairs}.${place}`);
  const menus = keys.map((key, i) => menu(i ? "against" : "compare", (name) => update({ [key]: name || null })));
  const none = element("p", { className: "reading" }, "These two were not compared.");
  card.prepend(element("div", { className: "filters" }, "Compare", menus[0], "with", menus[1]));
  card.querySelector(".scroll").after(none);
  pairKeys.push(...keys);
  watch(() => {
    const wanted = keys.map((key) => (names.includes(state.get(key)) ? state.get(key) : ""));
    menus.forEach((select, i) => fill(select, ["", ...names], wanted[i], (name) => name || "any"));
    for (const [row, pair] of rows) row.hidden = wanted.some((name) => name && !pair.includes(name));
    none.hidden = rows.some(([row]) => !row.hidden);
  });
}
