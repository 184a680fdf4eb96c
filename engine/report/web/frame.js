// The bar at the top, the theme, and the rows and panels that follow the page's choice.
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (state.has("theme") ? state.get("theme") === "dark" : systemDark.matches);

byId("theme").onclick = () => update({ theme: isDark() ? "light" : "dark" });
watch(() => (document.documentElement.dataset.theme = state.get("theme") ?? ""));
systemDark.addEventListener("change", () => watchers.forEach((watcher) => watcher()));

// The hash is the state, so a link to a section scrolls without changing it.
for (const link of every("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    goTo(byId(link.hash.slice(1)));
  };
}
byId("sections").onchange = ({ target }) => {
  byId(target.value).scrollIntoView();
  target.value = "";
};

const leading = ["strategy", "model"].find((name) => payload.options[name]?.length);
if (payload.options[leading]?.length > 1) {
  const select = Object.assign(menu(leading, (value) => choose(leading, value)), { id: "choice" });
  const values = [...payload.options[leading], ...(leading === "strategy" ? [""] : [])];
  byId("theme").before(select);
  const chosen = () => (leading === "strategy" && allStrategies() ? "" : choice(leading));
  watch(() => fill(select, values, chosen(), (value) => value || "All strategies"));
}

const isChosen = (name, value) => choice(name) === value && !(name === "strategy" && allStrategies());

for (const row of every("[data-chooses]")) {
  const [name, value] = JSON.parse(row.dataset.chooses);
  row.onclick = () => getSelection().isCollapsed && choose(name, value);
  row.querySelector("button").onclick = () => choose(name, value);
  watch(() => (row.querySelector("button").ariaPressed = isChosen(name, value)));
}

for (const part of every("[data-when]")) {
  const when = Object.entries(JSON.parse(part.dataset.when));
  watch(() => (part.hidden = when.some(([name, value]) => choice(name) !== value)));
}
