// The page's data, with numbers replaced by what they refer to.

const SERIES_COLORS = 8;
const data = JSON.parse(find("#data").textContent);
const unknownPlace = {name: "[unknown]", fullName: "", location: "", color: "--library"};

const sum = (items, figure) => items.reduce((total, item) => total + figure(item), 0);
const greatest = (items, figure) => items.reduce((most, item) => Math.max(most, figure(item)), 0);
const longestNs = row => Math.max(row.ns.max, row.longestOpenNs);

function mostBy(items, figure, count) {
  return items.filter(figure).sort((a, b) => figure(b) - figure(a)).slice(0, count);
}

// Gives [key, total] pairs, the greatest first.
function totalsBy(items, key, figure) {
  const totals = new Map();
  for (const item of items) totals.set(key(item), (totals.get(key(item)) ?? 0) + figure(item));
  return [...totals].sort((a, b) => b[1] - a[1]);
}

function linkPlaces() {
  for (const row of [...data.functions, ...data.sites]) row.place = data.places[row.place];
  data.routes = data.routes.map(([place, from, to, hops, leavesPool]) =>
    ({place: data.places[place], from, to, hops, leavesPool}));
  const own = data.functions.filter(row => row.place.isUser);
  mostBy(own.length ? own : data.functions, row => row.count + 1).forEach((row, rank) => {
    row.place.color = `--series-${rank % SERIES_COLORS}`;
  });
  for (const place of data.places) {
    place.entry = data.places[place.entry] ?? place;
    const {name, fullName, isUser, color = "--library"} = place.entry;
    Object.assign(place, {name, fullName, isUser, color});
  }
}

function readSlices(timeline) {
  const numbers = timeline.slices, slices = [];
  for (let at = 0, start = 0; at < numbers.length;) {
    const next = () => numbers[at++];
    start += next();
    slices.push({
      start,
      end: start + next(),
      id: next(),
      place: data.places[next() - 1] ?? unknownPlace,
      endPlace: data.places[next() - 1],
      row: timeline.rows[next()],
      hopRow: timeline.rows[next() - 1],
      label: timeline.labels[next() - 1],
      depth: next(),
    });
  }
  return slices;
}

const showsLibraries = () => find("#show-libraries").checked;
const isShown = row => row.place.isUser || showsLibraries();

// The user's own rows, or those of libraries if there are no others.
function preferOwn(rows) {
  const shown = rows.filter(isShown);
  return shown.length ? shown : rows;
}
