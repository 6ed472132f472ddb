// Hops from each thread to each other, and the sites behind the chosen pair.

const MATRIX_THREADS = 12, OTHER_THREADS = "all others";

// Gives the threads with the most hops, and the routes with the rest of them under one name.
function busiestThreads() {
  const ends = data.routes.flatMap(({from, to, hops}) => [[from, hops], [to, hops]]);
  const names = totalsBy(ends, end => end[0], end => end[1]).map(([name]) => name);
  const threads = names.slice(0, MATRIX_THREADS)
    .sort(new Intl.Collator("en", {numeric: true}).compare);
  const named = name => threads.includes(name) ? name : OTHER_THREADS;
  const routes = data.routes.map(route =>
    ({...route, from: named(route.from), to: named(route.to)}));
  return {threads: names.length > MATRIX_THREADS ? [...threads, OTHER_THREADS] : threads, routes};
}

function pairSites({from, to, routes}) {
  const sites = totalsBy(preferOwn(routes), route => route.place, route => route.hops);
  return [
    element("h3", "Sites of the chosen pair"),
    element("p", `${from} → ${to}`),
    ranking(sites.slice(0, 4).map(([place, value]) => ({place, value, text: formatCount(value)}))),
  ];
}

function showMatrix() {
  if (!data.routes.length) return;
  const {threads, routes} = busiestThreads(), isMany = threads.length > 5;
  const pairs = threads.map(from => threads.map(to => {
    const own = routes.filter(route => route.from === from && route.to === to);
    return {from, to, routes: own, hops: sum(own, route => route.hops)};
  }));
  const [busiest] = mostBy(pairs.flat(), pair => pair.hops), details = element("div");

  function choose(chosen) {
    for (const pair of pairs.flat()) if (pair.button) pair.button.ariaPressed = pair === chosen;
    fill(details, pairSites(chosen));
  }

  function cell(pair) {
    if (!pair.hops) return element("td");
    const strength = percent(0.1 + 0.45 * pair.hops / busiest.hops);
    pair.button = element("button", {
      onclick: () => choose(pair),
      style: {background: `color-mix(in srgb, var(--accent) ${strength}, var(--card))`},
    }, (isMany ? formatBrief : formatCount)(pair.hops));
    return element("td", withTooltip(pair.button, () =>
      [`${pair.from} → ${pair.to}`, counted(pair.hops, "hop")]));
  }

  const table = element(isMany ? "table.many" : "table",
    element("thead", element("tr", element("th"), threads.map(name => element("th", name)))),
    element("tbody", pairs.map(row => element("tr", element("th", row[0].from), row.map(cell)))));
  fill(find("#matrix"), element("div", element("h3", "Hops, from row to column"), table), details);
  if (busiest) choose(busiest);
}
