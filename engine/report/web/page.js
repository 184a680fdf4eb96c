// What the other scripts share. Users' names only ever enter the page as text nodes.
const payload = JSON.parse(document.getElementById("payload").textContent);
const byId = (id) => document.getElementById(id);
const every = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (onclick, ...children) => element("button", { type: "button", onclick }, ...children);

function menu(label, onchoose) {
  const select = element("select", { ariaLabel: label, title: label });
  select.onchange = () => onchoose(select.value);
  return select;
}

// A menu is refilled, never replaced, so that it keeps the keyboard's focus.
function fill(select, values, chosen, write = (value) => value) {
  if (select.dataset.values !== JSON.stringify(values)) {
    select.dataset.values = JSON.stringify(values);
    select.replaceChildren(...values.map((value) => element("option", { value }, write(value))));
  }
  select.value = chosen;
}

function goTo(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function format(digits, options = {}) {
  const places = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const writer = new Intl.NumberFormat("en", { ...places, ...options });
  return (value) => (Number.isFinite(value) ? writer.format(value) : "–");
}
const signed = { signDisplay: "exceptZero" };
const [whole, amount, gain] = [format(0), format(2), format(2, signed)];
const [share, rate] = [format(1, { style: "percent" }), format(1, { style: "percent", ...signed })];
