// One tree, as rows with time bars.

const deepestIndent = 12;

function treeView(tree, { marked, severalSpouts, linkTo }) {
  const times = tree.rows.flatMap((row) => [row.sent, row.at, row.answered]).filter((time) => time !== undefined);
  const from = Math.min(0, ...times), to = Math.max(from + 1, ...times);
  const facts = [tree.took !== undefined && `took ${duration(tree.took)}`, tree.began !== undefined && `began at ${duration(tree.began)}`, `trace ${tree.trace}`];
  return el("article.tree", {},
    el("h3", {}, treeTitle(tree, severalSpouts), " ", badge(tree.outcome), tree.fate && [" ", badge(`message ${tree.fate}`, tree.fate === "lost" ? "bad" : "unclear")]),
    note(facts.filter(Boolean).join(" · ")),
    tree.why && el("p", {}, `It is a replay, because ${tree.why}.`),
    tree.attempts > 1 && el("p.attempts", {},
      tree.previous && linkTo(tree.previous, `← Attempt ${tree.previous.attempt}`),
      tree.next && linkTo(tree.next, `Replayed as attempt ${tree.next.attempt} →`)),
    el("div.row.scale", {}, legend(["queued", "queued or in transit"], ["work", "in the bolt"]), axis(from, to)),
    el("ol.rows", {}, tree.rows.map((row) => {
      const isMarked = row.spans?.some((span) => marked.has(span));
      return el(isMarked ? "li.row.marked" : "li.row", { "aria-level": row.depth + 1 }, rowText(row, isMarked, linkTo), rowBars(row, from, to));
    })),
    tree.cut && el("p.callout", {}, `This tree is cut to ${number(tree.rows.length)} rows. For all of it: `, treeCommand(tree)));
}

function treeTitle(tree, withSpout) {
  if (tree.message === undefined) return tree.outcome === "untracked" ? "A tuple with no message id and no anchor" : "Part of a tree whose top is absent";
  return ["Message ", el("bdi", {}, clip(tree.message, 200)), withSpout && [" of ", el("bdi", {}, tree.spout)], tree.attempts > 1 && `, attempt ${tree.attempt} of ${tree.attempts}`];
}

function rowText(row, isMarked, linkTo) {
  const other = (ref) => linkTo(ref, clip(ref.message, 40) + (ref.attempts > 1 ? ` (attempt ${ref.attempt})` : ""));
  return el("div.text", { style: { marginLeft: `calc(var(--indent) * ${Math.min(row.depth, deepestIndent)})` } },
    row.depth > deepestIndent && el("small", {}, `depth ${row.depth} `),
    el("b", {}, el("bdi", {}, row.who)), row.worker && [" on ", el("bdi", {}, row.worker)], ` ${row.what} `,
    row.values && [el("code", {}, el("bdi", {}, row.values)), " "],
    row.result && ["→ ", el(`span.result.${row.tone ?? "neutral"}`, {}, row.result, row.reason && `: ${row.reason}`)],
    rowTimes(row),
    row.drawn_in && el("small", {}, " (drawn above)"),
    isMarked && el("span.unseen", {}, " (marked)"),
    row.joins && el("div.joins", {}, "Also in the trees of ", row.joins.map(other), row.more_joins && "and more"));
}

function rowTimes(row) {
  if (row.at === undefined) return null;
  const times = [row.sent !== undefined && `queued ${duration(row.at - row.sent)}`, row.answered !== undefined && `in the bolt ${duration(row.answered - row.at)}`].filter(Boolean);
  return times.length && [" ", el("small.times", {}, `(${times.join(", ")})`)];
}

function rowBars(row, from, to) {
  if (row.at === undefined) return el("div.bars");
  const bar = (kind, a, b) => el(`span.${kind}`, { style: { left: percent(Math.min(a, b) - from, to - from), width: percent(Math.max(0, b - a), to - from) } });
  return el("div.bars", {},
    el("div", { "aria-hidden": "true" },
      row.sent !== undefined && bar("queued", row.sent, row.at),
      row.answered !== undefined ? bar(row.tone === "bad" ? "not-acked" : "work", row.at, row.answered)
        : row.held ? bar("held", row.at, to) : bar(`instant.${row.tone ?? "neutral"}`, row.at, row.at)),
    el("small", {}, duration(row.answered ?? row.at)));
}
