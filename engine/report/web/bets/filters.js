// The controls of the filter: the search box, the menus, and a chip for each that is in use.
let typing = false; // so that Back undoes a search, not one letter of it
byId("search").oninput = ({ target }) => {
  update({ search: target.value || null, page: null }, { replace: typing });
  typing = true;
};
byId("search").onblur = () => (typing = false);
addEventListener("popstate", () => (typing = false));
watch(() => {
  const search = state.get("search") ?? "";
  if (byId("search").value !== search) byId("search").value = search;
});

for (const key of ["season", "league", "market", "selection", "bookmaker", "outcome"]) {
  if (names[key].length < 2) continue;
  const select = menu(key, (name) => only(key, name || null));
  const write = (name) => (name ? labelOf(key, name) : `Any ${key}`);
  byId("search").parentElement.append(select);
  watch(() => fill(select, ["", ...names[key].filter(Boolean)], state.get(ONLY + key) ?? "", write));
}

function swapTerm(old, words) {
  const terms = slice.terms.map((each) => (each === old ? words : each.term));
  update({ search: terms.filter(Boolean).join(", ") || null, page: null });
}

// A chip goes when it is clicked, so it hands the focus to its row.
function chip(row, text, act, removes = true) {
  const made = button(() => {
    row.focus({ preventScroll: true });
    act();
  }, text);
  return Object.assign(made, removes ? { className: "chip", title: "Remove this filter" } : {});
}

function chipsIn(row) {
  const chips = slice.filters.map(([key, name]) => chip(row, `${titleOf(key)}: ${labelOf(key, name)}`, () => only(key, null)));
  for (const term of slice.terms) {
    if (term.test) {
      chips.push(chip(row, `${term.field}: ${term.name}`, () => swapTerm(term, "")));
    } else {
      const words = term.choices.length ? `For “${term.term}”, choose:` : `No bet has “${term.term}”.`;
      chips.push(element("span", { className: "warning" }, words));
      chips.push(...term.choices.map((each) => chip(row, each.words, () => swapTerm(term, each.words), false)));
    }
  }
  return chips;
}

for (const row of every(".chips")) watch(() => row.replaceChildren(...chipsIn(row)), sliceInputs);
