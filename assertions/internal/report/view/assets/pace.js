// How far a run that goes on is proved, and each component's rate and latency over time.

const curvesOf = (run) => (run.live?.history ?? []).filter((curve) => curve.run === run.run);
const hasPace = (run) => Boolean(run.so_far?.components?.length) || curvesOf(run).length > 0;

function provedUntil(run) {
  const until = Date.parse(run.so_far.proved_until), going = run.live && !run.live.final ? "The run goes on" : "The run had not ended";
  if (!(until > 0)) return el("p", { id: "proved" }, `${going}, and nothing is proved yet.`);
  const lag = run.live ? Math.max(0, run.live.now - until) / 1e3 : 0;
  const when = run.live && lag < 12 * 3600 ? clock(until) : new Date(until).toLocaleString("en-GB");
  return el("p", { id: "proved" }, `${going}. It is ${run.verdict === "pass" ? "proved" : "judged"} until `, el("b", {}, when), run.live && `, ${ago(lag)} ago`, ". ",
    lag > 10 + (2 * (run.drawn.topology?.timeout_ms ?? 0)) / 1e3 && [badge("behind", "unclear"), run.so_far.slowest && [" It waits for ", el("bdi", {}, clip(run.so_far.slowest, 60)), "."]]);
}

const ago = (seconds) => (seconds < 120 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${number(Math.round(seconds / 3600))} h`);
const rate = (n) => `${number(n < 10 ? +n.toFixed(1) : Math.round(n))}/s`;

function paceSection(run) {
  const curves = curvesOf(run), paces = run.so_far?.components ?? curves;
  const from = Math.min(...curves.map(({ samples }) => (samples[1] ?? samples[0])[0])), to = Math.max(...curves.map(({ samples }) => samples.at(-1)[0]));
  const rows = paces.map((pace) => {
    const samples = curves.find((curve) => curve.component === pace.component)?.samples ?? [];
    const rates = (column) => samples.slice(1).map((sample, i) => [sample[0], (Math.max(0, sample[column] - samples[i][column]) * 1e3) / (sample[0] - samples[i][0])]);
    const totals = pace.done !== undefined && [`${number(pace.done)} done`, pace.failed && `${number(pace.failed)} failed`, `${number(pace.pending)} pending`].filter(Boolean).join(" · ");
    return el("div.pace", { "data-key": pace.component },
      el("div", {}, el("b", {}, el("bdi", {}, clip(pace.component, 60))), totals && el("small", {}, totals)),
      samples.length && [
        chart("done", rate, from, to, [["acked", rates(1)], ["not-acked", rates(2)]]),
        chart("p99", duration, from, to, [["work", samples.slice(1).map((sample) => [sample[0], sample[3]])]]),
      ]);
  });
  return section("pace", "Pace",
    to > from && [legend(["acked", "done a second"], ["not-acked", "failed a second"], ["work", "p99 latency"]), note(`From ${clock(from)} to ${clock(to)}. Each chart has its own scale, from zero.`)],
    rows);
}

// chart draws lines of [time, value], and names the last value of the first and the peak of all.
function chart(name, format, from, to, lines) {
  const peak = Math.max(0, ...lines.flatMap(([, points]) => points.map(([, value]) => value))), last = lines[0][1].at(-1)?.[1];
  const path = (points) => "M" + points.map(([time, value]) => `${((1000 * (time - from)) / (to - from)).toFixed(1)} ${(100 - (100 * value) / (peak || 1)).toFixed(1)}`).join("L");
  return el("figure", {},
    el("figcaption", {}, el("span", {}, `${name} `, el("b", {}, last === undefined ? "–" : format(last))), peak && el("small", {}, `peak ${format(peak)}`)),
    svg("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      lines.filter(([, points], i) => points.length > 1 && (i === 0 || points.some(([, value]) => value))).map(([kind, points]) => svg("path", { class: kind, d: path(points) }))));
}
