// The timeline's state, and what the pointer and the keyboard do to it.

const NARROWEST_VIEW_NS = 20, REACH = 3;
const canvas = find("#timeline canvas");
const view = {};

function paintTimeline() {
  if (view.slices.length) new Painter(canvas, view).paint();
}

function setRange(from, to) {
  const whole = view.last - view.first;
  const span = Math.min(Math.max(to - from, NARROWEST_VIEW_NS), whole);
  view.from = Math.max(view.first, Math.min(from, view.last - span));
  view.to = view.from + span;
  paintTimeline();
}

function zoom(factor, around = (view.from + view.to) / 2) {
  factor = Math.max(factor, NARROWEST_VIEW_NS / (view.to - view.from));
  setRange(around - (around - view.from) * factor, around + (view.to - around) * factor);
}

const pan = ns => setRange(view.from + ns, view.to + ns);
const nsPerPixel = () => (view.to - view.from) / (canvas.clientWidth - GUTTER);
const timeAt = event => view.from + (event.offsetX - GUTTER) * nsPerPixel();

function frame(start, end) {
  const margin = Math.max((end - start) / 2, 500);
  setRange(start - margin, end + margin);
}

function sliceAt(event) {
  const time = timeAt(event), reach = REACH * nsPerPixel();
  const distance = slice => Math.max(0, slice.start - time, time - slice.end);
  const isLevel = slice =>
    Math.abs(sliceTop(slice) + LEVEL_HEIGHT / 2 - event.offsetY) <= LEVEL_HEIGHT / 2;
  return event.offsetX < GUTTER ? undefined : view.slices
    .filter(slice => distance(slice) <= reach && isLevel(slice))
    .sort((a, b) => distance(a) - distance(b))[0];
}

function describeSlice({id, place, endPlace, start, end, hopRow, label}) {
  const began = place === place.entry ? "its creation" : place.location;
  const ended = !endPlace ? "where the history stops"
                          : endPlace.kind === "final" ? "its end" : endPlace.location;
  return [
    placeText({name: place.name, location: `#${id}`}),
    `${formatDuration(end - start)}, at ${formatTime(view.timeline.firstNs + start, 1000)}`,
    element("span.hint", `From ${began} to ${ended}`),
    hopRow && `Hopped from ${hopRow.name}`,
    label && `Label: ${label}`,
  ];
}

function describeTimeline({timeline, slices}) {
  const notes = [];
  if (!slices.length) notes.push("The history holds no slices.");
  if (timeline.wholeFromNs)
    notes.push(`${formatCount(slices.length)} of ${counted(timeline.count, "slice")} fit here: ` +
               `all from ${formatTime(timeline.firstNs + timeline.wholeFromNs, 1000)} on, and ` +
               "before that the longest, over grey bars of how busy each thread was. Export " +
               "with --from and --to to see all of another part.");
  if (timeline.withoutRow)
    notes.push(`${counted(timeline.withoutRow, "slice")} of further threads are left out.`);
  if (data.traces > data.timelines.length)
    notes.push(`The first ${data.timelines.length} traces have a timeline.`);
  return notes.join(" ");
}

function showLegend() {
  const functions = totalsBy(view.slices, slice => slice.place.entry ?? slice.place, () => 1);
  const colored = functions.map(([place]) => place).filter(place => place.color !== "--library");
  const item = (color, text) => element("span.clipped", swatch(color), text);
  fill(find("#timeline .legend"),
    colored.slice(0, SERIES_COLORS).map(place => item(place.color, place.name)),
    colored.length < functions.length && item("--library", "libraries"),
    data.findings.some(finding => finding.moments.some(timelineHolds)) && item("--bad", "finding"));
}

function showTimeline(timeline) {
  const slices = timeline.read ??= readSlices(timeline);
  const first = timeline.wholeFromNs ? 0 : slices[0]?.start ?? 0;
  const last = greatest(slices, slice => slice.end), margin = (last - first) / 100 + 10;
  Object.assign(view,
                {timeline, slices, first: first - margin, last: last + margin, followedId: 0});
  canvas.hidden = !slices.length;
  find("#timeline select").selectedIndex = data.timelines.indexOf(timeline);
  fill(find("#timeline-note"), describeTimeline(view));
  showLegend();
  setRange(view.first, view.last);
}

function timelineHolds({pid, tid, endedNs}) {
  return data.timelines.find(timeline => timeline.pid === pid && timeline.firstNs <= endedNs &&
                                         timeline.rows.some(row => row.tid === tid));
}

function showMoment(moment) {
  showTimeline(timelineHolds(moment));
  const end = moment.endedNs - view.timeline.firstNs;
  view.followedId = moment.id;
  frame(end - moment.ns, end);
  find("#timeline").scrollIntoView();
}

function listenToPointer() {
  let dragged = 0, lastX;
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    [dragged, lastX] = [0, event.clientX];
  };
  canvas.onpointermove = event => {
    const slice = !event.buttons && sliceAt(event);
    if (slice) showTooltip(event, ...describeSlice(slice));
    else hideTooltip();
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    pan((lastX - event.clientX) * nsPerPixel());
    dragged += Math.abs(lastX - event.clientX);
    lastX = event.clientX;
  };
  canvas.onpointerleave = hideTooltip;
  canvas.onclick = event => {
    if (dragged > REACH) return;
    view.followedId = sliceAt(event)?.id;
    paintTimeline();
  };
  canvas.ondblclick = event => {
    const slice = sliceAt(event);
    if (slice) frame(slice.start, slice.end);
    else zoom(1 / 4, timeAt(event));
  };
  canvas.addEventListener("wheel", event => {
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(event.deltaY / 200), timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX * nsPerPixel());
    else return;
    event.preventDefault();
  }, {passive: false});
}

function listenToControls() {
  const step = direction => pan(direction * (view.to - view.from) / 5);
  const keys = {
    ArrowUp: find("#zoom-in").onclick = () => zoom(1 / 2),
    ArrowDown: find("#zoom-out").onclick = () => zoom(2),
    Home: find("#zoom-all").onclick = () => setRange(view.first, view.last),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
  };
  canvas.onkeydown = event => {
    if (!keys[event.key]) return;
    keys[event.key]();
    event.preventDefault();
  };
  const select = fill(find("#timeline select"),
                      data.timelines.map(timeline => element("option", timeline.process)));
  select.hidden = data.timelines.length < 2;
  select.onchange = () => showTimeline(data.timelines[select.selectedIndex]);
  addEventListener("resize", paintTimeline);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paintTimeline);
}
