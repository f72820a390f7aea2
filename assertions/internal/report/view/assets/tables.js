// The tables of tasks, spouts, partitions, rules and processes.

const latency = (l) => (l ? [l.p50_ns, l.p99_ns, l.max_ns].map((ns) => duration(ns / 1e3)).join(" / ") : "–");
const counter = (heading, key) => [heading, (row) => number(row[key]), "number"];
const timer = (heading, key) => [`${heading} p50 / p99 / max`, (row) => latency(row[key]), "number"];

function tasksSection(run) {
  const names = new Map(run.processes.map((p) => [p.id, p.name]));
  const component = ["Component", (row) => clip(row.component, 60)];
  return section("tasks", "Tasks",
    table("Tasks", [
      component, ["Task", (task) => String(task.task), "number"], ["Worker", (task) => clip(names.get(task.process) ?? task.worker, 60)],
      counter("Emits", "emits"), counter("Copies", "copies"), counter("Local", "local"), counter("TCP", "tcp"),
      counter("Acks", "acks"), counter("Fails", "fails"), timer("Queued", "queued"), timer("In bolt", "in_bolt"),
    ], run.tasks),
    run.spouts?.length && [el("h3", {}, "Spouts"), table("Spouts", [
      component, counter("Messages", "messages"), counter("Replays", "replays"), counter("Whole trees acked twice", "duplicates"), timer("Emit to ack", "to_ack"),
    ], run.spouts)],
    run.partitions.some((p) => p.fetches) && [el("h3", {}, "Partitions"), partitionsTable(run)],
    run.totals.roots && run.account.repeats.length && [el("h3", {}, "Messages handled more than once"), table("Messages handled more than once", [
      ["Bolt", (row) => clip(row.bolt, 60)], counter("Messages", "messages"), ["Perhaps also", (row) => (row.untold ? "not known" : number(row.perhaps)), "number"],
    ], run.account.repeats)],
    el("h3", {}, "Processes"),
    table("Processes", [["Worker", (p) => clip(p.worker, 60)], ["Process", (p) => clip(p.id, 60)], ...lifeColumns], run.processes));
}

const lifeColumns = [
  ["Evidence", (p) => badge(p.state)], ["Ended", (p) => p.stop ?? (p.state === "lost" ? "crashed" : p.state === "running" ? "not yet" : "not known")], counter("Spans", "spans"),
];

function partitionsTable(run) {
  const offset = (heading, key) => [heading, (p) => String(p[key] ?? "–"), "number"];
  return table("Partitions", [
    !run.consumer && ["Spout", (p) => clip(p.source, 60)], ["Partition", (p) => clip(p.partition, 120)], offset("Began at", "began"), offset("Committed", "committed"),
    counter("Unfinished", "unfinished"), counter("Resumes", "resumes"), counter("Commits", "commits"),
  ].filter(Boolean), run.partitions);
}

const partitionsSection = (run) => section("partitions", "Partitions", run.partitions.length ? partitionsTable(run) : note("No instance was given a partition."));
const instancesSection = (run) => section("instances", "Instances", table("Instances", [["Instance", (p) => clip(p.id, 80)], ...lifeColumns], run.processes));

function rulesSection(run) {
  return section("rules", "Rules", table("Rules", [
    ["Verdict", (rule) => badge(rule.verdict)],
    ["Rule", (rule) => el("b", {}, rule.id)],
    ["Checked", (rule) => count(rule.checked, rule.unit), "number"],
    ["What is proved, or why not", (rule) => rule.verdict !== "pass" ? capital(rule.why ?? count(rule.violations, "violation")) : [capital(rule.claim), rule.excused && note(`Not judged: ${number(rule.excused)} more, ${rule.excuse}`)], "prose"],
  ], run.rules));
}
