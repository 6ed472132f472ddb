// Paints a view of a timeline: {timeline, slices, from, to, followedId}. Times count from the
// timeline's start.

const GUTTER = 170, AXIS_HEIGHT = 24, LEVEL_HEIGHT = 20, ROW_PADDING = 8, MAX_LEVELS = 6;
const NARROWEST_SLICE = 1.5;

const levelOf = slice => Math.min(slice.depth, MAX_LEVELS - 1);
const sliceTop = slice => slice.row.top + ROW_PADDING + levelOf(slice) * LEVEL_HEIGHT;

// Gives each row its top and height, and returns the height of all.
function layOutRows({timeline, slices}) {
  for (const row of timeline.rows) row.levels = 1;
  for (const slice of slices) slice.row.levels = Math.max(slice.row.levels, levelOf(slice) + 1);
  let top = AXIS_HEIGHT;
  for (const row of [...timeline.rows].sort((a, b) => a.tid - b.tid)) {
    Object.assign(row, {top, height: row.levels * LEVEL_HEIGHT + 2 * ROW_PADDING});
    top += row.height + 3;
  }
  return top;
}

class Painter {
  constructor(canvas, view) {
    this.view = view;
    this.width = canvas.clientWidth;
    this.height = layOutRows(view);
    this.scale = (this.width - GUTTER) / (view.to - view.from);
    // Browsers refuse a canvas much taller than this.
    const ratio = Math.min(devicePixelRatio, 16000 / this.height);
    canvas.style.height = `${this.height}px`;
    canvas.width = this.width * ratio;
    canvas.height = this.height * ratio;
    this.pen = canvas.getContext("2d");
    this.pen.scale(ratio, ratio);
    this.pen.textBaseline = "middle";
    this.style = getComputedStyle(canvas);
    this.values = {};
  }

  theme(name) {
    return this.values[name] ??= this.style.getPropertyValue(name);
  }

  x(time) {
    return GUTTER + (time - this.view.from) * this.scale;
  }

  // Kept near the canvas, since far-off coordinates lose their precision.
  nearX(time) {
    return Math.max(GUTTER - 2, Math.min(this.x(time), this.width + 2));
  }

  box(color, x, y, width, height) {
    this.pen.fillStyle = this.theme(color);
    this.pen.fillRect(x, y, width, height);
  }

  text(color, text, x, y, room) {
    const width = this.pen.measureText(text).width;
    if (width > room) text = `${text.slice(0, Math.max(0, text.length * room / width - 2))}…`;
    this.pen.fillStyle = this.theme(color);
    this.pen.fillText(text, x, y);
  }

  paint() {
    this.pen.font = `12px ${this.theme("--sans")}`;
    for (const row of this.view.timeline.rows) {
      this.box("--band", GUTTER, row.top, this.width, row.height);
      this.text("--text", row.name, 0, row.top + ROW_PADDING + LEVEL_HEIGHT / 2, GUTTER - 10);
    }
    this.pen.beginPath();
    this.pen.rect(GUTTER, 0, this.width, this.height);
    this.pen.clip();
    this.paintAxis();
    this.view.timeline.rows.forEach(row => this.paintBusyTime(row));
    this.paintFindings();
    this.paintSlices();
    this.paintFollowed();
  }

  paintAxis() {
    const {from, to, timeline: {firstNs}} = this.view, least = Math.max(1, 120 / this.scale);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= least);
    const first = Math.ceil((firstNs + from) / step);
    for (let tick = 0; tick <= (to - from) / step; tick++) {
      const time = (first + tick) * step, x = Math.round(this.x(time - firstNs));
      this.box("--line", x, 4, 1, this.height);
      this.text("--dim", formatTime(time, step), x + 5, 11, Infinity);
    }
  }

  // Stands in for the slices that the page has no room for.
  paintBusyTime(row) {
    const {binNs, wholeFromNs} = this.view.timeline;
    this.pen.globalAlpha = 0.45;
    row.busyPercent.forEach((busy, bin) => {
      const [left, right] = [bin, bin + 1].map(edge =>
        Math.round(this.nearX(Math.min(edge * binNs, wholeFromNs))));
      const height = busy && Math.max(1, row.height * Math.min(busy, 100) / 100);
      this.box("--library", left, row.top + row.height - height, right - left, height);
    });
    this.pen.globalAlpha = 1;
  }

  paintFindings() {
    const {timeline} = this.view;
    for (const moment of data.findings.flatMap(finding => finding.moments)) {
      const row = moment.pid === timeline.pid && timeline.rows.find(row => row.tid === moment.tid);
      const end = moment.endedNs - timeline.firstNs, left = this.nearX(end - moment.ns);
      if (row && end >= this.view.from)
        this.box("--bad", left, row.top + 1, Math.max(4, this.nearX(end) - left), 4);
    }
  }

  paintSlices() {
    const {slices, from, to, followedId} = this.view, paintedUntil = new Map();
    this.pen.font = `12px ${this.theme("--mono")}`;
    this.pen.globalAlpha = followedId ? 0.4 : 1;
    for (const slice of slices) {
      if (slice.start > to) break;
      if (slice.end < from) continue;
      const top = sliceTop(slice), right = this.x(slice.end);
      if (right < paintedUntil.get(top)) continue;
      paintedUntil.set(top, right + 0.5);
      this.paintSlice(slice);
    }
    this.pen.globalAlpha = 1;
  }

  paintSlice(slice) {
    const left = this.nearX(slice.start), top = sliceTop(slice);
    const width = Math.max(NARROWEST_SLICE, this.nearX(slice.end) - left - 0.5);
    this.box(slice.place.color, left, top, width, LEVEL_HEIGHT - 1);
    const color = this.pen.globalAlpha < 1 ? "--text" : "--on-series";
    if (width > 30)
      this.text(color, slice.place.name, left + 6, top + LEVEL_HEIGHT / 2, width - 10);
  }

  // A line for each wait of the coroutine, which slants where it hops.
  paintFollowed() {
    const {slices, from, to, followedId} = this.view, {pen} = this;
    const middle = slice => sliceTop(slice) + LEVEL_HEIGHT / 2;
    const own = followedId ? slices.filter(slice => slice.id === followedId) : [];
    pen.strokeStyle = this.theme("--text");
    pen.beginPath();
    own.forEach((slice, index) => {
      const before = own[index - 1];
      if (slice.end >= from && slice.start <= to) this.paintSlice(slice);
      if (!before || slice.start < from || before.end > to || before.endPlace !== slice.place)
        return;
      pen.moveTo(this.nearX(before.end), middle(before));
      pen.lineTo(this.nearX(slice.start), middle(slice));
    });
    pen.stroke();
  }
}
