// For scripts that use the page as a person does, and say what they see.
const transcript = document.body.appendChild(document.createElement("pre"));
const all = selector => [...document.querySelectorAll(selector)];
const seen = node => node.innerText.replace(/\s+/g, " ").trim();
const say = (...words) => transcript.append(`\nsaid: ${words.join(" ")}\n`);
const sayAll = (name, selector) => all(selector).forEach(node => say(`${name}:`, seen(node)));
const click = (selector, text) => all(selector).find(node => seen(node).includes(text)).click();

// Points at a time in a thread's row of the timeline.
function point(type, thread, time, options) {
  const box = canvas.getBoundingClientRect();
  const row = view.timeline.rows.find(row => row.name.startsWith(thread));
  canvas.dispatchEvent(new (type === "wheel" ? WheelEvent : PointerEvent)(type, {
    clientX: box.left + GUTTER + (time - view.from) / nsPerPixel(),
    clientY: box.top + row.top + ROW_PADDING + LEVEL_HEIGHT / 2,
    ...options,
  }));
}
