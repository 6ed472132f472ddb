// Short answers to the three questions: stalls, leaks and hops.

const answer = (...text) => element("p.answer", text);
const code = text => element("span.name", text);
const titled = (title, items) => items.length > 0 && [element("h3", title), ranking(items)];

function longest(rows) {
  return mostBy(preferOwn(rows), longestNs, 3).map(row => ({
    place: row.place,
    value: longestNs(row),
    text: formatDuration(longestNs(row)) + (row.longestOpenNs > row.ns.max ? " so far" : ""),
  }));
}

// An outer await lasts as long as the one inside it, which is the one to look at.
function innermostWaits() {
  const nodes = [...buildStackTree().children.values()];
  for (const node of nodes) for (const child of node.children.values()) nodes.push(child);
  const ownNs = node => Math.max(0, node.ns - sum([...node.children.values()], child => child.ns));
  return totalsBy(nodes, node => node.place, ownNs).slice(0, 3).map(([place, value]) =>
    ({place, value, text: formatDuration(value)}));
}

function showStalls() {
  const slices = longest(data.functions), [worst] = slices;
  const waits = longest(data.sites.filter(site => site.place.kind !== "final"));
  fill(find("#stalls > div"),
    answer(worst ? [code(worst.place.name), ` held its thread longest: ${worst.text}.`]
                 : "No coroutine ran."),
    titled("Longest slices", slices),
    titled("Most waiting, by innermost await", innermostWaits()) || titled("Longest waits", waits));
}

function showNoLeaks() {
  const most = (rows, key) => mostBy(rows, row => row[key], 3).map(row =>
    ({place: row.place, value: row[key], text: formatCount(row[key])}));
  const cancelled = most(data.functions.filter(isShown), "cancelled");
  fill(find("#leaks > div"),
    answer("Nothing: every coroutine was destroyed."),
    titled("Most created", most(preferOwn(data.functions), "created")),
    titled("Cancelled: destroyed before their end", cancelled),
    data.cancelled > 0 && !cancelled.length && element("p.hint.more",
      `Libraries destroyed ${formatCount(data.cancelled)} of their own before the end, ` +
      "which some do by design."));
}

function showLeaks() {
  if (!data.live) {
    showNoLeaks();
    return;
  }
  const bytes = formatBytes(sum(data.functions, row => row.liveBytes));
  const verb = data.hasEnded ? data.live === 1 ? "was live at the end" : "were live at the end"
                             : data.live === 1 ? "is live" : "are live";
  const sites = mostBy(preferOwn(data.sites.filter(site => site.waiting)), site => site.waiting, 3);
  fill(find("#leaks > div"),
    answer(`${counted(data.live, "coroutine")} ${verb}, in ${bytes}.`),
    titled("Where they stand", sites.map(({place, waiting, longestOpenNs}) => ({
      place,
      value: waiting,
      text: formatCount(waiting),
      detail: `${{final: "finished", initial: "never started"}[place.kind] ?? "waiting"}, ` +
              `for up to ${formatDuration(longestOpenNs)}`,
    }))),
    titled("Their frames", mostBy(preferOwn(data.functions.filter(row => row.live)),
                                  row => row.liveBytes, 2).map(({place, liveBytes}) =>
      ({place, value: liveBytes, text: formatBytes(liveBytes)}))));
}

function commonestRoute(place) {
  const [route] = mostBy(data.routes.filter(route => route.place === place), route => route.hops);
  return route && `${route.from} → ${route.to}`;
}

function showHops() {
  const hops = sum(data.sites, site => site.hops);
  const sites = mostBy(preferOwn(data.sites.filter(site => site.hops)), site => site.hops, 4);
  // Routine hops within a pool would hide the one that matters.
  const crossings = mostBy(
    preferOwn(data.routes.filter(route => route.leavesPool && route.place.kind !== "initial" &&
                                          !sites.some(site => site.place === route.place))),
    route => route.hops, 2);
  fill(find("#hops > div"),
    answer(hops ? `${formatShare(hops, sum(data.sites, site => site.count))} of resumes came on ` +
                  "another thread."
                : "Every coroutine came back on the thread that it left."),
    titled("Sites that hop, and their commonest route", sites.map(({place, hops}) =>
      ({place, value: hops, text: formatCount(hops), detail: commonestRoute(place)}))),
    ...crossings.length ? [titled("Hops to another pool of threads",
      crossings.map(({place, from, to, hops}) =>
        ({place, value: hops, text: formatCount(hops), detail: `${from} → ${to}`})))] : []);
}
