// Quantities as text.

function formatScaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= step;
  const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)}\u00a0${units[unit]}`;
}

function formatDuration(ns) {
  const minutes = Math.floor(ns / 60e9), hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (minutes >= 120) return `${hours}h ${minutes % 60}m`;
  if (minutes >= 2) return `${minutes}m ${Math.floor(ns / 1e9) % 60}s`;
  return formatScaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

const formatBytes = bytes => formatScaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const formatCount = new Intl.NumberFormat("en-US").format;
const formatBrief = new Intl.NumberFormat("en-US", {notation: "compact"}).format;
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

function formatShare(part, whole) {
  const percent = 100 * part / whole;
  return percent < 0.1 ? "< 0.1%" : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

// A time on the trace's clock, with the digits that tell it from one `stepNs` later.
function formatTime(ns, stepNs) {
  const [size, unit] = ns >= 1e9 || stepNs >= 1e9 ? [1e9, "s"] : [1e6, "ms"];
  const decimals = Math.max(0, Math.ceil(Math.log10(size / stepNs) - 1e-9));
  return `${(ns / size).toFixed(decimals)} ${unit}`;
}
