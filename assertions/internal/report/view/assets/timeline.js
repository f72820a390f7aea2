// A lane for each process, with its work, its assignments and the faults that struck it.

function timelineSection(run) {
  const timeline = run.drawn.timeline;
  if (!timeline) return section("timeline", "Timeline", note("No span has a time."));
  const processes = new Map(run.processes.map((p) => [p.id, p]));
  const lanes = timeline.lanes.map((lane) => ({ ...processes.get(lane.process), ...lane, events: [] }))
    .sort((a, b) => (run.consumer ? 0 : a.worker.localeCompare(b.worker, "en", { numeric: true })) || a.from - b.from);
  const events = [...timeline.events].sort((a, b) => a.at - b.at);
  const faults = events.filter((event) => event.kind === "fault");
  faults.forEach((fault, i) => (fault.number = String(i + 1)));
  events.forEach((event) => laneOf(event, lanes)?.events.push(event));

  const length = timeline.length || 1;
  const busiest = Math.max(1, ...lanes.map((lane) => Math.max(...lane.work)));
  const settles = timeline.acked.map((n, slot) => n + timeline.not_acked[slot]), mostSettles = Math.max(1, ...settles);
  const leftOut = [timeline.lanes_left_out && count(timeline.lanes_left_out, "process"), timeline.events_left_out && count(timeline.events_left_out, "event")].filter(Boolean);
  return section("timeline", "Timeline",
    run.consumer ? legend(["work", "fetches, finished records and commits"], ["assign", "resume or jump"]) :
      legend(["work", "work"], ["acked", "acked"], ["not-acked", "not acked"], ["assign", "assignment"], ["fault", "fault or error"]),
    el("div.lanes", {},
      lanes.map((lane) => processLane(lane, length, busiest)),
      !run.consumer && [
        el("div.name", {}, "outcomes"),
        el("div.track", {}, histogram(settles, mostSettles, "not-acked"), histogram(timeline.acked, mostSettles, "acked")),
      ],
      el("div"), axis(0, length)),
    faults.length && el("ul.faults", {}, faults.map((fault) => el("li", {}, el("span.pin", {}, fault.number), el("code", {}, fault.text)))),
    leftOut.length && note(`Left out: ${leftOut.join(" and ")}.`),
    el("details.more", {}, el("summary", {}, "Events as a table"), table("Events", [
      ["Time", (event) => duration(event.at), "number"],
      ["Process", (event) => clip(processes.get(event.process).name, 60)],
      ["Event", (event) => (event.kind === "fault" ? `injects ${event.text}` : event.text), "prose"],
    ], events)));
}

// laneOf gives a fault to the process that its worker then was, and anything else to its recorder.
function laneOf(event, lanes) {
  const struck = lanes.filter((lane) => event.worker && lane.worker === event.worker);
  return struck.findLast((lane) => lane.from <= event.at) ?? struck[0] ?? lanes.find((lane) => lane.process === event.process);
}

function processLane(lane, length, busiest) {
  const running = lane.state === "running";
  const stretch = (from, to) => ({ left: percent(from, length), width: percent(Math.min(to, length) - from, length) });
  const ending = lane.stop ?? (lane.state === "lost" ? "crashed" : running ? "running" : "end not seen");
  const marks = lane.events.map(({ kind, at, text, number, length: lasts = 0 }) => {
    const title = `${duration(at)}: ${text}`;
    return el(kind === "assign" || kind === "resume" ? "span.assign" : "span.fault", { title, style: stretch(at, at + lasts) }, number && el("span.pin", {}, number));
  });
  return [
    el("div.name", { title: lane.id }, el("bdi", {}, lane.worker || lane.name), el("small", { class: lane.stop || running ? undefined : "bad" }, ending)),
    el("div.track", {}, el("span.life", { style: stretch(lane.from, lane.to) }), histogram(lane.work, busiest, "work"), marks),
  ];
}

// histogram gives a slot that has anything a height that can be seen.
function histogram(counts, most, kind) {
  const bars = counts.map((n, slot) => (n ? `M${slot} 1v${-Math.max(0.06, n / most)}h1V1z` : ""));
  return svg("svg", { class: kind, viewBox: `0 0 ${counts.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, svg("path", { d: bars.join("") }));
}

// axis labels a few round times.
function axis(from, to) {
  const rough = Math.max(1, (to - from) / 5), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  for (let at = Math.ceil(from / step) * step; at <= to - (to - from) / 12; at += step) {
    ticks.push(el("span", { style: { left: percent(at - from, to - from) } }, at ? duration(at) : "0"));
  }
  return el("div.axis", { "aria-hidden": "true" }, ticks);
}

const legend = (...entries) => el("p.note.legend", {}, entries.map(([kind, text]) => el("span", {}, el(`i.${kind}`), text)));
