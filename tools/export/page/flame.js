// A flame graph of waiting, with the outermost awaits at the top.

const FRAME_HEIGHT = 26, NARROWEST_FRAME = 0.002;

// A library's frames fold into the user's line that awaits them, unless libraries are shown.
function buildStackTree() {
  const root = {ns: 0, children: new Map()}, nodes = new Map([[0, root]]);
  const hasOwn = data.stacks.some(([, , place]) => data.places[place].isUser);
  for (const [number, outerNumber, placeNumber, ns] of data.stacks) {
    const outer = nodes.get(outerNumber), place = data.places[placeNumber];
    if (hasOwn && !isShown({place})) {
      nodes.set(number, outer);
      continue;
    }
    if (!outer.children.has(place))
      outer.children.set(place, {place, outer, ns: 0, children: new Map()});
    nodes.set(number, outer.children.get(place));
    nodes.get(number).ns += ns;
  }
  root.ns = sum([...root.children.values()], child => child.ns);
  return root;
}

function frameButton(node, root, left, width, depth) {
  const {place} = node;
  const text = `${place ? `${place.name} ${place.location}` : "All waiting"} · ` +
               formatDuration(node.ns);
  const button = element("button.frame", {
    onclick: () => drawFlame(root, node),
    style: {
      left: percent(left),
      width: percent(width),
      top: `${depth * FRAME_HEIGHT}px`,
      background: place && `var(${place.color})`,
    },
  }, width > 0.025 ? text : "");
  button.ariaLabel = text;
  return !place ? button : withTooltip(button, () => [
    placeText(place),
    `${formatDuration(node.ns)}, ${formatShare(node.ns, root.ns)} of all waiting`,
    element("span.location", place.awaiter),
  ]);
}

function drawFlame(root, focus) {
  const path = [], buttons = [];
  for (let node = focus; node; node = node.outer) path.unshift(node);
  path.forEach((node, depth) => {
    buttons.push(frameButton(node, root, 0, 1, depth));
    buttons[depth].classList.toggle("outer", node === root || node !== focus);
  });
  let rows = path.length;
  (function addChildren(node, left, depth) {
    for (const child of mostBy([...node.children.values()], child => child.ns)) {
      const width = child.ns / focus.ns;
      if (width < NARROWEST_FRAME) break;
      buttons.push(frameButton(child, root, left, width, depth));
      rows = Math.max(rows, depth + 1);
      addChildren(child, left, depth + 1);
      left += width;
    }
  })(focus, 0, path.length);
  hideTooltip();
  fill(find("#flame"), element("div", {style: {height: `${rows * FRAME_HEIGHT}px`}}, buttons));
}

function showFlame() {
  const root = buildStackTree();
  if (root.ns) drawFlame(root, root);
  else fill(find("#flame"), element("p.hint", "The history holds no waits."));
}
