// Sortable tables of sites, functions and threads, with a histogram in each row.

const FIRST_ROWS = 10, MORE_ROWS = 200;
const AXIS_MARKS = {"1 µs": 1e3, "1 ms": 1e6, "1 s": 1e9, "1 min": 60e9, "1 h": 3600e9};

// All rows of a table share one logarithmic axis, which spans at least 100 ns to 10 ms.
function histogramColumn(rows) {
  const timed = rows.filter(row => row.count);
  const first = timed.reduce((least, row) => Math.min(least, row.firstOctave), 7);
  const end = Math.max(23, greatest(timed, row => row.firstOctave + row.octaves.length));
  const position = octave => percent((octave - first) / (end - first));
  const bar = (count, octave, row) => withTooltip(
    element("i", {style: {
      left: position(octave),
      width: position(first + 1),
      backgroundColor: row.place && `var(${row.place.color})`,
      height: percent(0.1 + 0.9 * count / Math.max(...row.octaves)),
    }}),
    () => [`${formatCount(count)} from ${formatDuration(octave > 2 ? 2 ** octave : 0)} to ` +
           formatDuration(2 ** (octave + 1))]);
  const marks = Object.entries(AXIS_MARKS).filter(([, ns]) => Math.log2(ns) < end - 1);
  return {
    title: element("div.histogram-axis", marks.map(([text, ns]) =>
      element("span", {style: {left: position(Math.log2(ns))}}, text))),
    cell: row => element("div.histogram",
      marks.map(([, ns]) => element("span", {style: {left: position(Math.log2(ns))}})),
      row.octaves.map((count, index) => count && bar(count, row.firstOctave + index, row))),
  };
}

function figureColumn(title, value, format = formatCount, isKnown = value) {
  const cell = row => isKnown(row) ? format(value(row)) : element("span.nothing", "–");
  return {title, value, cell};
}

const optionalColumn = (rows, title, value) => rows.some(value) ? [figureColumn(title, value)] : [];

function timeColumns(rows) {
  return [
    ...[["Total", "total"], ["Median", "p50"], ["p99", "p99"], ["Max", "max"]].map(([title, key]) =>
      figureColumn(title, row => row.ns[key], formatDuration, row => row.count)),
    histogramColumn(rows),
  ];
}

function placeColumn(title) {
  const awaited = ({kind, awaiter}) => kind === "await" ? awaiter : kind && `${kind} ${awaiter}`;
  return {
    title,
    value: ({place}) => `${place.name} ${place.location}`,
    cell: ({place}) => [
      placeLine(place, swatch(place.color)),
      awaited(place) && element("div.location.clipped", {title: place.awaiter}, awaited(place)),
    ],
  };
}

function matches({place}, text) {
  return !text || [place.fullName, place.name, place.location, place.awaiter ?? ""].some(
    field => field.toLowerCase().includes(text.toLowerCase()));
}

// Gives a function that draws the table afresh.
function sortableTable(section, rows, columns) {
  const search = section.querySelector("input"), holder = section.querySelector(".table");
  let sortedBy = columns.find(column => column.title === "Total");
  let descending = true, limit = FIRST_ROWS;

  function sortBy(column) {
    descending = column === sortedBy ? !descending : column !== columns[0];
    sortedBy = column;
    draw();
    holder.querySelector("[aria-sort] button").focus();
  }

  function heading(column) {
    if (!column.value) return element("th", {ariaLabel: "Histogram"}, column.title);
    const ariaSort = column !== sortedBy ? null : descending ? "descending" : "ascending";
    return element("th", {ariaSort},
                   element("button", {onclick: () => sortBy(column)}, column.title));
  }

  function compare(a, b) {
    const [first, second] = [sortedBy.value(a), sortedBy.value(b)];
    return ((first > second) - (first < second)) * (descending ? -1 : 1);
  }

  function showMore() {
    limit += MORE_ROWS;
    draw();
  }

  function draw() {
    const matching = rows.filter(row => matches(row, search?.value));
    const found = search ? preferOwn(matching) : matching, hidden = matching.length - found.length;
    const shown = found.sort(compare).slice(0, limit), rest = found.length - shown.length;
    fill(holder,
      element("table",
        element("thead", element("tr", columns.map(heading))),
        element("tbody", shown.map(row =>
          element("tr", columns.map(column => element("td", column.cell(row))))))),
      !found.length && element("p.hint", "There are none."),
      rest + hidden > 0 && element("p.more",
        rest > 0 && linkButton(
          `Show ${rest > MORE_ROWS ? `${MORE_ROWS} of ` : ""}${formatCount(rest)} more`, showMore),
        hidden > 0 && linkButton(`Show ${formatCount(hidden)} in libraries`,
                                 () => find("#show-libraries").click())));
  }

  search?.addEventListener("input", draw);
  return draw;
}

function makeTables() {
  const {sites, functions, threads} = data;
  return [
    sortableTable(find("#awaits"), sites, [
      placeColumn("Site"),
      figureColumn("Resumes", site => site.count),
      ...optionalColumn(sites, "Declined", site => site.declined),
      ...optionalColumn(sites, "Hops", site => site.hops),
      ...optionalColumn(sites, "Waiting", site => site.waiting),
      ...timeColumns(sites),
    ]),
    sortableTable(find("#functions"), functions, [
      placeColumn("Function"),
      figureColumn("Created", row => row.created),
      ...optionalColumn(functions, "Cancelled", row => row.cancelled),
      ...optionalColumn(functions, "Live", row => row.live),
      figureColumn("Frame", row => row.frameBytes, formatBytes),
      figureColumn("Slices", row => row.count),
      ...timeColumns(functions),
    ]),
    sortableTable(find("#threads"), threads, [
      {title: "Thread", value: row => row.name, cell: row => element("div.clipped", row.name)},
      figureColumn("Slices", row => row.count),
      ...timeColumns(threads),
    ]),
  ];
}
