// The frame of the page: the verdict, and the choice of a run.

function start() {
  const report = document.getElementById("report");
  const unknown = el("p.callout", { id: "unknown", role: "alert", hidden: "" });
  const shelf = treeShelf();
  let data, runs, shown;

  function take(next) {
    data = next;
    runs = (data.result.runs ?? []).map((judged, index) => ({ ...judged, drawn: data.runs[index], live: data.live }));
    nameUniquely(runs, (run) => run.run, (run) => run.processes[0]?.id);
  }

  // Unless the address names a run, one of the worst is shown.
  const runAt = (place) => runs.find((run) => run.key === place.run) ??
    [...runs.filter((run) => run.key === shown?.key), ...runs.filter((run) => run.so_far), ...runs].find((run) => run.verdict === data.result.verdict) ?? runs[0];

  // draw mends the page in place if it shows that run already.
  function draw(run, inPlace) {
    const before = shown, trees = treeBrowser(run, (to) => go({ run: run.key, ...to }));
    const page = [masthead(data.result.verdict, runs, run, go), runPage(run, trees)];
    shown = run;
    document.title = printable(`${verdictWords(run).toUpperCase()}: ${run.topology || run.run} · stormproof`);
    aimLinks(page[0]);
    if (inPlace) {
      const changed = verdictWords(run) !== verdictWords(before);
      [report.firstChild, report.lastChild].forEach((old, i) => mend(old, page[i], changed));
      shelf.offer(trees, run, changed);
      return;
    }
    refill(report, page[0], unknown, page[1]);
    shelf.put(trees, run);
    const drawing = document.querySelector("#topology > .scroll");
    drawing?.scrollTo((drawing.scrollWidth - drawing.clientWidth) / 2, 0);
  }

  function aimLinks(header) {
    for (const link of header.querySelectorAll("a")) link.href = addressOf({ ...currentPlace(), run: shown.key, section: link.dataset.section });
  }

  function follow() {
    const place = currentPlace(), run = runAt(place);
    if (!run) return void refill(report, waitingPage());
    if (run.key !== shown?.key) draw(run, false);
    const absent = place.run !== undefined && place.run !== run.key ? (shelf.open({}), `This page has no run ${place.run}, so it shows ${run.key}.`) : shelf.open(place);
    refill(unknown, absent).hidden = !absent;
    aimLinks(report.firstChild);
    const target = absent ? unknown : document.querySelector(`main section#${CSS.escape(place.section ?? "none")}`);
    target?.focus({ preventScroll: true });
    target?.scrollIntoView();
  }
  function go(place) {
    history.pushState(null, "", addressOf(place));
    follow();
  }
  addEventListener("popstate", follow);
  take(JSON.parse(document.getElementById("data").textContent));
  follow();
  if (data.live && !data.live.final) {
    keepUpdated((next) => {
      take(next);
      const run = runAt(currentPlace());
      if (!run) shown = undefined;
      if (run && run.key === shown?.key) draw(run, true);
      else follow();
    });
  }
}

// A pass of a run that goes on is never shown without its proviso.
const verdictWords = (run) => (run.so_far && run.verdict === "pass" ? "pass so far" : run.verdict);

function masthead(verdict, runs, shown, go) {
  const choose = (event) => {
    go({ run: runKeys.get(event.target.value) });
    document.getElementById("run").focus();
  };
  runs.forEach((run) => runKeys.set(printable(run.key), run.key));
  const options = runs.map((run) => el("option", { value: run.key, "data-key": run.key, selected: run === shown && "" }, `${verdictWords(run)}: ${clip(run.key, 60)}`));
  const links = [hasPace(shown) ? ["findings", "pace"] : ["findings"], shown.consumer ? ["partitions", "timeline", "instances"] : ["topology", "timeline", "trees", "tasks"], "rules"]
    .flat().map((id) => el("a", { "data-section": id, "data-key": id }, capital(id)));
  const together = verdictWords({ verdict, so_far: runs.some((run) => run.so_far) });
  return el("header", {},
    el("strong.brand", {}, "stormproof"),
    el("nav", { "aria-label": "Sections" }, links),
    runs.length > 1 && el("label.runs", {}, `${count(runs.length, "run")}, together `, badge(together, toneOf(verdict)), el("select", { id: "run", onchange: choose }, options)));
}

// runKeys undoes what printable does to an option's value.
const runKeys = new Map();

function runPage(run, trees) {
  const top = [verdictBanner(run), findingsSection(run, trees), hasPace(run) && paceSection(run)];
  if (run.consumer) return el("main", {}, top, partitionsSection(run), timelineSection(run), instancesSection(run), rulesSection(run));
  return el("main", {}, top,
    el("div.pair", {}, topologySection(run.drawn.topology), timelineSection(run)),
    el("section", { id: "trees", "data-apart": "" }), // the shelf fills it
    tasksSection(run),
    rulesSection(run));
}

function verdictBanner(run) {
  const { account } = run, loose = account.untracked;
  const figures = [
    ["messages done", account.done], ...[["rejected", account.rejected], ["owed", account.owed]].filter(([, n]) => n),
    ["lost", account.lost], ["open", account.open],
    ...[["untracked lost", loose.lost], ["untracked open", loose.open]].filter(([, n]) => n),
  ];
  const caveats = [
    run.record && `${run.record.text} The topology, the timeline and the trees below show only the spans that are here.`,
    ...run.rules.filter((rule) => rule.assumes).map((rule) => `For ${rule.id} it is assumed that ${rule.assumes}.`),
    run.lacks.length && `The engine lacks ${new Intl.ListFormat("en-GB").format(run.lacks)}, so some checks are weaker.`,
    run.faults.length && `Injected faults: ${clip(run.faults.join(", "), 300)}.`,
  ].filter(Boolean);
  return el(`section.verdict.${toneOf(run.verdict)}`, { id: "verdict" },
    el("div", {},
      el("h1", {}, el("span.word", {}, verdictWords(run)), " ", el("bdi", {}, clip(run.topology, 80))),
      el("p.claim", {}, account.text),
      el("p", {}, verdictSentence(run)),
      run.so_far && provedUntil(run),
      caveats.map((text) => note(text)),
      note(run.consumer ? "Consumer group " : "Run ", el("bdi", {}, clip(run.run || "without a name", 120)), `, from ${count(run.spans, "span")}${attempts(run.totals)}`)),
    el("dl.figures", {}, figures.map(([name, n]) => el("div", {}, el("dt", {}, name), el("dd", {}, number(n))))));
}

function attempts(t) {
  const outcomes = [["acked", t.acked], ["failed", t.failed], ["timed out", t.timed_out], ["abandoned", t.abandoned]].filter(([, n]) => n);
  return t.roots ? `; ${[count(t.roots, "attempt"), ...outcomes.map(([word, n]) => `${number(n)} ${word}`)].join(", ")}` : "";
}

function verdictSentence(run) {
  const withVerdict = (list, verdict) => (list ?? []).filter((item) => item.verdict === verdict);
  if (run.verdict === "pass" && run.so_far) return `No violation is found${run.warnings.length ? `, with ${count(run.warnings.length, "warning")}` : ""}.`;
  if (run.verdict === "pass") {
    const met = withVerdict(run.expectations, "pass").length;
    return `The spans prove ${count(withVerdict(run.rules, "pass").length, "rule")}${met ? ` and ${count(met, "expectation")}` : ""}` +
      ` over ${run.consumer ? count(run.partitions.length, "partition") : count(run.totals.emits, "tuple")}${run.warnings.length ? `, with ${count(run.warnings.length, "warning")}` : ""}.`;
  }
  if (run.verdict !== "fail") return "The spans show no violation, but they are not enough for a proof.";
  const unmet = withVerdict(run.expectations, "fail").length;
  const reasons = [
    ...withVerdict(run.rules, "fail").map((rule) => `${count(rule.violations, "violation")} of ${rule.id}`),
    ...run.warnings.filter((warning) => warning.denied).map((warning) => `the denied warning ${warning.id}`),
    unmet && count(unmet, "unmet expectation"),
  ].filter(Boolean);
  return `The spans show ${new Intl.ListFormat("en-GB").format(reasons)}.`;
}
