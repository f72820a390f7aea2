// Finding a tree: by message id, by outcome, or from a finding.

const treesListed = 100;

const treeFilters = {
  "All, by time": () => true,
  "Not acked": (tree) => tree.outcome !== "acked",
  "Replayed": (tree) => tree.attempts > 1,
  "Joined": (tree) => tree.rows.some((row) => row.joins),
  "Slowest first": (tree) => tree.took !== undefined,
};

// treeBrowser calls go with a place, and shows that place when open is called with it.
function treeBrowser(run, go) {
  const all = [...run.drawn.trees].sort((a, b) => (a.began ?? 0) - (b.began ?? 0) || a.id - b.id);
  const byID = new Map(all.map((tree) => [tree.id, tree]));
  const findings = [];
  const list = el("ul.tree-list"), status = el("div.note", { role: "status" });
  const panel = el("div.panel", { id: "tree-panel", tabindex: -1 });
  const search = el("input", { id: "search", type: "search", placeholder: "Message or trace id", "aria-label": "Message or trace id", autocomplete: "off", oninput: relist });
  const filter = el("select", { "aria-label": "Trees to list", onchange: relist }, Object.keys(treeFilters).map((name) => el("option", {}, name)));
  let current = [];

  function matches() {
    const query = search.value, exact = (tree) => tree.message === query || tree.message === query.trim() || tree.trace === query.trim().toLowerCase();
    const found = all.filter((tree) => exact(tree) || (treeFilters[filter.value](tree) && (tree.message ?? "").includes(query.trim())));
    if (filter.value === "Slowest first") found.sort((a, b) => b.took - a.took);
    return { found: found.sort((a, b) => exact(b) - exact(a)), absent: query.trim() !== "" && !found.some(exact) };
  }

  function relist() {
    const { found, absent } = matches();
    refill(list, found.slice(0, treesListed).map((tree) => el("li", {}, treeListEntry(tree, () => go({ tree: tree.id })))));
    refill(status,
      absent && notOnPage(search.value.trim(), run),
      el("p", {}, found.length > treesListed ? `Listing ${treesListed} of ${count(found.length, "tree")}; search for others.` : count(found.length, "tree")));
    markCurrent();
  }

  function markCurrent() {
    for (const button of list.querySelectorAll("button")) button.setAttribute("aria-current", current.includes(Number(button.value)));
    const entry = list.querySelector('[aria-current="true"]');
    if (entry && (entry.offsetTop < list.scrollTop || entry.offsetTop > list.scrollTop + list.clientHeight - entry.offsetHeight)) {
      list.scrollTop = entry.offsetTop - list.clientHeight / 2;
    }
  }

  function show(ids, finding, marked = []) {
    current = ids;
    const context = { marked: new Set(marked), linkTo: (ref, text) => treeLink(ref, text, byID.has(ref.id), go) };
    refill(panel,
      finding && el("p.callout", {}, capital(finding.message).replace(/\.?$/, "."), " The spans that show it are marked."),
      ids.map((id) => (byID.has(id) ? treeView(byID.get(id), context) : el("p", {}, "A tree of this finding did not fit on the page. To draw it: ", treeCommand({ message: finding.message_id, trace: finding.trace_id })))));
    markCurrent();
  }

  const marksOf = (finding) => run.drawn.marks[`${finding.trace_id}:${finding.span_ids.join(",")}`];

  function open(place) {
    const finding = findings[Number(place.get("finding") ?? NaN)], id = Number(place.get("tree") ?? NaN);
    if (finding) show(marksOf(finding).trees, finding, marksOf(finding).spans);
    else if (byID.has(id)) show([id]);
    else return;
    panel.focus({ preventScroll: true });
    panel.scrollIntoView({ block: finding ? "start" : "nearest" });
    panel.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  }

  function buttonFor(finding) {
    if (!marksOf(finding)) return null;
    const index = findings.push(finding) - 1;
    return el("button.to-tree", { type: "button", onclick: () => go({ finding: index }) }, "Show its tree");
  }

  function openFirstMatch(event) {
    event.preventDefault();
    const { found, absent } = matches();
    if (found.length && !absent) go({ tree: found[0].id });
  }

  relist();
  if (all.length) show([run.drawn.trees[0].id]);
  const body = el("div.browser", {}, el("div", {}, el("form", { role: "search", onsubmit: openFirstMatch }, search, filter), status, list), panel);
  return { open, buttonFor, section: section("trees", "Tuple trees", coverage(run), all.length && body) };
}

function coverage(run) {
  const roots = run.totals.roots, leftOut = roots - run.drawn.trees.filter((tree) => tree.message !== undefined).length;
  const { rootless, trees } = run.drawn, rootlessHere = trees.length - (roots - leftOut);
  const all = roots ? `The tree of every recorded attempt is here: ${number(roots)} in all.` : "No spout's emit here has a message id.";
  const some = `${number(roots - leftOut)} of ${count(roots, "tree")} are here: those of findings, then some that were not acked or were replayed, ` +
    `the slowest and the first. To draw any of the other ${number(leftOut)}: `;
  return [
    leftOut ? note(some, el("code", {}, "verify tree --message ID PATH")) : note(all),
    rootless && note(`Trees with no root, which are untracked or whose top is absent: ${number(rootlessHere)} of ${number(rootless)} are here. `,
      rootlessHere < rootless && ["To draw another: ", el("code", {}, "verify tree --trace ID PATH")]),
  ];
}

function notOnPage(id, run) {
  if (run.drawn.trees.length === run.totals.roots + run.drawn.rootless) return el("p", {}, "No tree of this run has exactly this id.");
  return el("p", {}, "No tree on this page has exactly this id. To search the whole run: ", treeCommand(/^[0-9a-f]{32}$/i.test(id) ? { trace: id } : { message: id }));
}

function treeListEntry(tree, onclick) {
  return el("button", { type: "button", value: tree.id, onclick },
    el("span.id", {}, el("bdi", {}, tree.message ?? tree.trace), tree.attempts > 1 && el("small", {}, ` attempt ${tree.attempt}`)),
    tree.took !== undefined && el("small", {}, duration(tree.took)), badge(tree.outcome));
}

// treeLink leads to a tree on the page, or else tells how to draw it.
function treeLink(ref, text, onPage, go) {
  const explain = (event) => event.currentTarget.replaceWith(el("span.note", { role: "status" }, text, " is not on this page: ", treeCommand(ref), " "));
  return el(onPage ? "button.link" : "button.link.absent", { type: "button", onclick: onPage ? () => go({ tree: ref.id }) : explain }, text);
}

// treeCommand quotes an id so that a shell takes it as it is.
function treeCommand({ message, trace }) {
  const quote = (id) => {
    if (/^\w[\w.:/@+-]*$/.test(id)) return id;
    if (printable(id) === id) return `'${id.replaceAll("'", "'\\''")}'`;
    return `$'${[...new TextEncoder().encode(id)].map((byte) => "\\x" + byte.toString(16).padStart(2, "0")).join("")}'`;
  };
  return el("code", {}, `verify tree ${message || !trace ? `--message ${quote(message)}` : `--trace ${trace}`} PATH`);
}
