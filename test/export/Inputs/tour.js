sayAll("figures", "#figures");
sayAll("finding", ".finding");
sayAll("question", "#questions article");

click("#awaits th button", "Hops");
say("most hops:", seen(all("#awaits tbody tr")[0]));
click("#functions th button", "Function");
say("by name:", ...all("#functions .name").map(seen).slice(0, 3));
click("#functions th button", "Function");
say("reversed:", ...all("#functions .name").map(seen).slice(0, 3));
const search = all("#awaits input")[0];
search.value = "store.cpp:17";
search.dispatchEvent(new Event("input"));
sayAll("filtered", "#awaits tbody tr");
say("in its histogram:", all("#awaits .histogram > i").reduce((count, bar) => {
  bar.dispatchEvent(new PointerEvent("pointermove"));
  return count + parseInt(seen(all("#tooltip")[0]));
}, 0));

const lingering = all(".frame").find(frame => frame.ariaLabel.startsWith("linger store"));
lingering.click();
for (const frame of all(".frame")) say("frame:", frame.style.top, frame.ariaLabel);

sayAll("matrix", "#matrix tbody tr");

click(".finding summary", "block store");
click(".finding button", "Show in the timeline");
const slept = view.slices.find(slice => slice.id === view.followedId && slice.end - slice.start > 1e7);
const middle = (slept.start + slept.end) / 2;
point("pointermove", "store", middle);
sayAll("slice", "#tooltip");
const before = view.to - view.from;
point("wheel", "store", middle, {ctrlKey: true, deltaY: -400});
say("zoomed in:", view.to - view.from < before / 2);
say("painted:", canvas.getContext("2d").getImageData(600, sliceTop(slept) + 2, 1, 1).data.join() ===
    [...getComputedStyle(all(".legend > span").find(item => seen(item) === "block").firstChild)
      .backgroundColor.match(/\d+/g), 255].join());
