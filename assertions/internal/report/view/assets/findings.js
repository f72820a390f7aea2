// What the verifier found, the gravest first.

function findingsSection(run, trees) {
  const group = (key, head, findings, total, open) => fill(findingGroup(head, findings ?? [], total, open, trees), { "data-key": key }, []);
  const ruleGroup = (rule) => {
    const tally = [rule.violations && count(rule.violations, "violation"), rule.unknown && `${number(rule.unknown)} undecided`].filter(Boolean);
    const head = [badge(rule.verdict), el("b", {}, rule.id), el("span", {}, `${tally.join(", ")}. The rule: ${rule.claim}.`)];
    const isSequel = run.consumer && rule.id === "nothing-lost"; // of the commit or the resume above
    return group(`${rule.verdict} ${rule.id}`, head, rule.findings, rule.violations + rule.unknown, rule.verdict === "fail" && !isSequel);
  };
  const warningGroup = (w) => {
    const head = [w.denied ? badge("denied", "bad") : badge("warning", "unclear"), el("b", {}, w.id), el("span", {}, `${count(w.count, w.unit)}: ${w.meaning}.`)];
    return group(w.id, head, w.findings, w.count, w.denied);
  };
  const typical = (l) => duration(l.p50_ns / 1e3) + (l.max_ns > 1.1 * l.p50_ns ? ` at the median, ${duration(l.max_ns / 1e3)} at most` : "");
  const setbackGroup = (s) => {
    const times = [["In queues", s.queued], ["In the bolt", s.in_bolt]].filter(([, l]) => l).map(([where, l]) => ` ${where}: ${typical(l)}.`);
    return group(`${s.outcome} ${s.cause} ${s.component}`, [badge(s.outcome, "unclear"), el("b", {}, count(s.count, "tree")), el("span", {}, capital(s.meaning).replace(/\.?$/, "."), times)], s.findings, s.count, false);
  };
  const expectationGroup = (e) => group(`expectation ${e.name}`, [badge(e.verdict), el("b", {}, e.name), el("span", {}, `Not met by ${count(e.violations, "message")}.`)], e.findings, e.violations, true);
  const parts = [
    run.rules.filter((rule) => rule.verdict === "fail").map(ruleGroup),
    run.warnings.filter((w) => w.denied).map(warningGroup),
    expectationsTable(run.expectations ?? []),
    (run.expectations ?? []).filter((e) => e.findings).map(expectationGroup),
    missingEvidence(run),
    run.rules.filter((rule) => rule.verdict === "unknown" && rule.unknown).map(ruleGroup),
    (run.setbacks ?? []).map(setbackGroup),
    run.warnings.filter((w) => !w.denied).map(warningGroup),
  ].flat().filter(Boolean);
  return section("findings", "Findings", parts.length ? parts : note(run.consumer ? "None: no violation and no warning." : "None: no violation, no warning, and no tree that failed or timed out."));
}

// findingGroup shows the first finding, and folds the others away.
function findingGroup(head, findings, total, open, trees) {
  const [first, ...others] = findings.map((finding) => findingCard(finding, trees));
  const more = `${count(others.length, "more example")}${total > findings.length ? `, of ${number(total)} in all` : ""}`;
  return el("details.group", { open: open && "" }, el("summary", {}, head), first,
    others.length && el("details.more", {}, el("summary", {}, more), others));
}

const faultTexts = {
  engine: "The engine is at fault.", bolt: "The bolt's code is at fault.", spout: "The spout is at fault.",
  consumer: "The consumer is at fault, not the broker.", recorder: "The recorder of the spans is at fault.",
};

function findingCard(finding, trees) {
  const jaegerLink = (link) => /^https?:\/\//i.test(link ?? "") && [" ", el("a", { href: link, rel: "noreferrer" }, "Jaeger")];
  const text = finding.fault === "consumer" ? finding.message : capital(finding.message); // the former begins with an instance's name
  return el("article.finding", {},
    el("div", {},
      el("p", {}, finding.message_id !== undefined && ["Message ", el("bdi", {}, clip(finding.message_id, 120)), ". "], text.replace(/\.?$/, ". "),
        finding.fault && el("b", {}, faultTexts[finding.fault] ?? finding.fault),
        finding.doubt && el("span.note", {}, `Undecided: ${finding.doubt}.`)),
      finding.witness?.length && el("ol.witness", {}, finding.witness.map((step) => el("li", {}, step.text, jaegerLink(step.link))))),
    trees.buttonFor(finding));
}

function missingEvidence(run) {
  const hints = run.hints ?? [];
  return (run.missing.length || hints.length) && el("div.missing", {},
    hints.map((hint) => [el("p", {}, el("b", {}, "Likely cause: "), hint.cause), el("p", {}, el("b", {}, "Remedy: "), hint.remedy)]),
    run.missing.length && [el("h3", {}, "What the evidence lacks"), el("ul", {}, run.missing.map((text) => el("li", {}, text)))]);
}

function expectationsTable(expectations) {
  return expectations.length && el("div.expectations", {}, table("Expectations", [
    ["Verdict", (e) => badge(e.verdict)],
    ["Expectation", (e) => [e.name, e.name !== e.claim && note(e.claim)], "prose"],
    ["Found", (e) => e.found, "prose"],
  ], expectations));
}
