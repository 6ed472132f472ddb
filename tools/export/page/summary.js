// The top of the page: what was traced, what is missing, and the findings.

const FIRST_FINDINGS = 6;

function showHeader() {
  document.title = `${data.title} · coinstr`;
  fill(find("h1"), data.title);
  fill(find("#process"), data.traces > 1 ? `${counted(data.traces, "trace")}, merged`
                                         : data.timelines[0].process);
  const figures = {
    Created: data.created,
    Finished: data.finished,
    Cancelled: data.cancelled,
    Live: data.live,
    Resumes: sum(data.sites, site => site.count),
    Hops: sum(data.sites, site => site.hops),
  };
  fill(find("#figures"), Object.entries(figures).map(([name, count]) =>
    element("div", element("dt", name), element("dd", formatCount(count)))));
}

function showNotices() {
  const notices = data.losses.map(loss => [element("b", "Incomplete: "), loss]);
  if (data.overwritten)
    notices.push(`The history holds the last ${formatCount(data.events)} of ` +
                 `${counted(data.events + data.overwritten, "event")}. The stacks and the ` +
                 "timeline show those; all other figures cover the whole run.");
  if (data.isFiltered) notices.push("The stacks and the timeline show only what the filters keep.");
  fill(find("#notices"), notices.map(notice => element("p.notice", notice)));
}

function stackList(title, frames) {
  return frames.length > 0 &&
    [element("h3", title), element("ol", frames.map(frame => element("li", frame)))];
}

function findingRow(finding) {
  const moment = finding.moments.find(timelineHolds);
  return element("div.finding",
    element(`span.badge.${finding.kind}`, finding.kind),
    element("details",
      element("summary", placeText(finding), element("div", finding.message)),
      element("p", element("b", "Help: "), finding.advice),
      stackList("The call, and your frames around it", finding.nativeStack.map(frame => element("span.location", frame))),
      stackList("Async stack", finding.stack.map(placeText)),
      moment && element("p", linkButton("Show in the timeline", () => showMoment(moment)))));
}

function showFindings(limit = FIRST_FINDINGS) {
  const {findings} = data;
  if (!findings.length) {
    fill(find("#findings"), element("p.notice.good", element("b", "No findings. "),
                                    "No stall, blocking call, leak or misuse was seen."));
    return;
  }
  fill(find("#findings"), element("div.card",
    element("h2", counted(findings.length, "finding")),
    findings.slice(0, limit).map(findingRow),
    findings.length > limit && linkButton("Show all", () => showFindings(Infinity))));
}
