// All that the reader chose is in the address's hash, so reload, Back and a link keep it.
// Controls only call `update`, and whatever they change is drawn by a function given to `watch`.
let state = new URLSearchParams(location.hash.slice(1));
const watchers = [];

// `inputs` gives all that `draw` reads, so that it is spared when none of it has changed.
function watch(draw, inputs = () => `${state}`) {
  let drawn;
  const watcher = () => {
    const now = JSON.stringify(inputs());
    if (now !== drawn) draw();
    drawn = now;
  };
  watchers.push(watcher);
  watcher();
}

// A null takes a key out. What is in use keeps its place on the screen, whatever changes above it.
function update(changes, { replace = false } = {}) {
  const before = `${state}`;
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) state.delete(key);
    else state.set(key, value);
  }
  if (`${state}` === before) return;
  history[replace ? "replaceState" : "pushState"](null, "", `${location.href.split("#")[0]}#${state}`);
  const used = document.activeElement;
  const top = used.getBoundingClientRect().top;
  for (const watcher of watchers) watcher();
  if (used !== document.body && used.offsetParent) scrollBy(0, used.getBoundingClientRect().top - top);
}

addEventListener("popstate", () => {
  state = new URLSearchParams(location.hash.slice(1));
  for (const watcher of watchers) watcher();
});

// The choice of a name such as "strategy" or "figure". A strategy brings its model.
function choice(name) {
  const asked = state.get(name);
  if (asked !== null && (payload.options[name]?.includes(asked) ?? true)) return asked;
  const implied = name === "model" && new Map(Object.entries(payload.models)).get(choice("strategy"));
  return implied || payload.chosen[name];
}

// "All strategies" is the choice "". What shows only one then shows the page's first choice.
const allStrategies = () => state.get("strategy") === "" || !payload.chosen.strategy;

function choose(name, value) {
  update(name === "strategy" ? { strategy: value, model: null, page: null } : { [name]: value });
}
