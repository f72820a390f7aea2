// Which findings lie in which trees.

// locateFindings gives each finding that lies in trees its key and marks, and each tree the findings that fail the run.
function locateFindings(run, byID) {
  const groups = [
    ...run.rules.map((rule) => [rule.id, rule.findings, (finding) => !finding.doubt]),
    ...(run.expectations ?? []).map((expectation, n) => [`expectation-${n + 1}`, expectation.findings ?? [], () => true]),
    ...run.warnings.map((warning) => [warning.id, warning.findings, () => warning.denied]),
    ...run.setbacks.map((setback) => [setback.outcome, setback.findings, () => false]),
  ];
  const located = [];
  for (const [id, findings, fails] of groups) {
    for (const finding of findings) {
      finding.marks = run.drawn.marks[`${finding.trace_id}:${finding.span_ids.join(",")}`];
      if (!finding.marks) continue;
      finding.key = `${id}.${finding.span_ids[0]}`;
      located.push(finding);
      if (fails(finding)) finding.marks.trees.forEach((top) => byID.get(top)?.guilt.push(finding));
    }
  }
  return located;
}
