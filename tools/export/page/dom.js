// Building blocks of the page. Text from a trace only ever becomes a text node.

const find = selector => document.querySelector(selector);

// element("div.card.wide", {title: "…"}, child, "text", [more, children]). {…} is optional.
function element(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const {style, ...properties} = children.shift();
    Object.assign(node, properties);
    Object.assign(node.style, style);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const percent = fraction => `${100 * fraction}%`;
const swatch = color => element("span.swatch", {style: {background: `var(${color})`}});
const linkButton = (text, onclick) => element("button.link", {onclick}, text);

function placeText({name, location}) {
  return [element("span.name", name), " ", element("span.location", location)];
}

function placeLine(place, prefix) {
  const title = `${place.fullName}\n${place.location}`;
  return element("div.clipped", {title}, prefix, placeText(place));
}

// Each item is {place, value, text, detail}, and the first has the greatest value.
function ranking(items) {
  return items.map(({place, value, text, detail}) => element("div.ranked",
    placeLine(place),
    element("b", text),
    element("div.meter", element("div", {
      style: {width: percent(value / items[0].value), background: `var(${place.color})`},
    })),
    detail && element("div.hint.clipped", {title: detail}, detail)));
}

function showTooltip(event, ...lines) {
  const tooltip = fill(find("#tooltip"), lines.map(line => line && element("div", line)));
  tooltip.hidden = false;
  tooltip.style.left = 0;
  const {width, height} = tooltip.getBoundingClientRect();
  const below = event.clientY + 16;
  tooltip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - width - 24))}px`;
  tooltip.style.top = `${below + height > innerHeight ? event.clientY - height - 12 : below}px`;
}

function hideTooltip() {
  find("#tooltip").hidden = true;
}

function withTooltip(node, describe) {
  node.onpointermove = event => showTooltip(event, ...describe());
  node.onpointerleave = hideTooltip;
  return node;
}
