// The frame of the page: the verdict, and the choice of a run.

function start() {
  const data = JSON.parse(document.getElementById("data").textContent);
  const runs = data.result.runs.map((judged, index) => ({ ...judged, drawn: data.runs[index] }));
  const worst = runs.find((run) => run.verdict === data.result.verdict) ?? runs[0];
  nameUniquely(runs, (run) => run.run, (run) => run.processes[0]?.id);
  const unknown = el("p.callout", { id: "unknown", role: "alert", hidden: "" });
  let shown, trees;

  function follow() {
    const place = currentPlace();
    const run = runs.find((run) => run.key === place.run) ?? worst;
    if (run !== shown) {
      shown = run;
      trees = treeBrowser(run, (to) => go({ run: run.key, ...to }));
      document.title = printable(`${run.verdict.toUpperCase()}: ${run.topology || run.run} · stormproof`);
      refill(document.getElementById("report"), masthead(data.result.verdict, runs, run, go), unknown, runPage(run, trees));
      const drawing = document.querySelector("#topology > .scroll");
      drawing?.scrollTo((drawing.scrollWidth - drawing.clientWidth) / 2, 0);
    }
    const absent = place.run !== undefined && place.run !== run.key ? (trees.open({}), `This page has no run ${place.run}, so it shows ${run.key}.`) : trees.open(place);
    refill(unknown, absent).hidden = !absent;
    for (const link of document.querySelectorAll("header a")) link.href = addressOf({ ...place, run: run.key, section: link.dataset.section });
    const target = absent ? unknown : document.querySelector(`main section#${CSS.escape(place.section ?? "none")}`);
    target?.focus({ preventScroll: true });
    target?.scrollIntoView();
  }
  function go(place) {
    history.pushState(null, "", addressOf(place));
    follow();
  }
  addEventListener("popstate", follow);
  follow();
}

function masthead(verdict, runs, shown, go) {
  const choose = (event) => {
    go({ run: runs[event.target.selectedIndex].key });
    document.getElementById("run").focus();
  };
  const options = runs.map((run) => el("option", { selected: run === shown && "" }, `${run.verdict}: ${clip(run.key, 60)}`));
  const links = (shown.consumer ? ["findings", "partitions", "timeline", "instances", "rules"] : ["findings", "topology", "timeline", "trees", "tasks", "rules"])
    .map((id) => el("a", { "data-section": id }, capital(id)));
  return el("header", {},
    el("strong.brand", {}, "stormproof"),
    el("nav", { "aria-label": "Sections" }, links),
    runs.length > 1 && el("label.runs", {}, `${count(runs.length, "run")}, together `, badge(verdict), el("select", { id: "run", onchange: choose }, options)));
}

function runPage(run, trees) {
  if (run.consumer) {
    return el("main", {}, verdictBanner(run), findingsSection(run, trees), partitionsSection(run), timelineSection(run), instancesSection(run), rulesSection(run));
  }
  return el("main", {},
    verdictBanner(run),
    findingsSection(run, trees),
    el("div.pair", {}, topologySection(run.drawn.topology), timelineSection(run)),
    trees.section,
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
    ...run.rules.filter((rule) => rule.assumes).map((rule) => `For ${rule.id} it is assumed that ${rule.assumes}.`),
    run.lacks.length && `The engine lacks ${new Intl.ListFormat("en-GB").format(run.lacks)}, so some checks are weaker.`,
    run.faults.length && `Injected faults: ${clip(run.faults.join(", "), 300)}.`,
  ].filter(Boolean);
  return el(`section.verdict.${toneOf(run.verdict)}`, { id: "verdict" },
    el("div", {},
      el("h1", {}, el("span.word", {}, run.verdict), " ", el("bdi", {}, clip(run.topology, 80))),
      el("p.claim", {}, account.text),
      el("p", {}, verdictSentence(run)),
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
