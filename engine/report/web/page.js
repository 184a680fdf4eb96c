// What the other scripts share. Users' names only ever enter the page as text nodes.
const payload = JSON.parse(document.getElementById("payload").textContent);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function picker(label, options, chosen, onchange) {
  const items = options.map((text) => element("option", {}, text));
  const select = element("select", { ariaLabel: label, title: label }, ...items);
  select.selectedIndex = chosen;
  select.onchange = () => onchange(select.selectedIndex);
  return select;
}
