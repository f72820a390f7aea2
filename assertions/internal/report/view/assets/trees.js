// Finding a tree: by message id, by outcome, or from a finding.

const treesListed = 100;

// A rejected message's tree is acked, and an owed one's may have any outcome.
const listedAs = (tree) => (["rejected", "owed"].includes(tree.fate) ? badge(tree.fate, "unclear") : badge(tree.outcome));
const isTroubled = (tree) => tree.guilt.length > 0 || Boolean(tree.fate) || tree.outcome !== "acked" || tree.attempts > 1;

const treeFilters = {
  "All, troubled first": { order: (a, b) => (b.guilt.length > 0) - (a.guilt.length > 0) || isTroubled(b) - isTroubled(a) },
  "All, by time": {},
  "Lost or open": { keeps: (tree) => ["lost", "open"].includes(tree.fate) },
  "Rejected or owed": { keeps: (tree) => ["rejected", "owed"].includes(tree.fate) },
  "Not acked": { keeps: (tree) => tree.outcome !== "acked" },
  "Replayed": { keeps: (tree) => tree.attempts > 1 },
  "Joined": { keeps: (tree) => tree.rows.some((row) => row.joins) },
  "Slowest first": { keeps: (tree) => tree.took !== undefined, order: (a, b) => b.took - a.took },
};

// treeBrowser calls go with a place, and shows that place when open is called with it.
function treeBrowser(run, go) {
  const all = run.drawn.trees.map((tree) => ({ ...tree, guilt: [] })).sort((a, b) => (a.began ?? 0) - (b.began ?? 0) || a.id - b.id);
  nameUniquely(all, (tree) => tree.trace, (tree) => tree.span);
  const byID = new Map(all.map((tree) => [tree.id, tree]));
  const findings = locateFindings(run, byID);
  const severalSpouts = run.spouts.length > 1;
  const list = el("ul.tree-list", { "aria-label": "Trees; move with the arrow keys", onkeydown: moveInList }), status = el("div.note", { role: "status" });
  const more = el("button.link", { id: "more-trees", type: "button", onclick: listMore });
  const panel = el("div.panel", { id: "tree-panel", tabindex: -1 });
  const search = el("input", { id: "search", type: "search", placeholder: "Message or trace id", "aria-label": "Message or trace id", autocomplete: "off", oninput: () => relist() });
  const filter = el("select", { id: "filter", "aria-label": "Trees to list", onchange: () => relist() }, Object.keys(treeFilters).map((name) => el("option", {}, name)));
  let current = [];

  function matches() {
    const query = search.value, exact = (tree) => tree.message === query || tree.message === query.trim() || tree.trace === query.trim().toLowerCase();
    const { keeps = () => true, order = () => 0 } = treeFilters[filter.value];
    const found = all.filter((tree) => exact(tree) || (keeps(tree) && (tree.message ?? "").includes(query.trim())));
    return { found: found.sort((a, b) => exact(b) - exact(a) || order(a, b)), absent: query.trim() !== "" && !found.some(exact) };
  }

  function relist(limit = treesListed) {
    const { found, absent } = matches();
    refill(list, found.slice(0, limit).map((tree) => el("li", {}, treeListEntry(tree, severalSpouts, () => go({ tree: tree.key })))));
    refill(status,
      absent && notOnPage(search.value.trim(), run),
      el("p", {}, found.length > limit ? `Listing ${number(limit)} of ${count(found.length, "tree")}` : count(found.length, "tree")));
    refill(more, `List ${number(Math.min(treesListed, found.length - limit))} more`).hidden = found.length <= limit;
    markCurrent();
  }

  function listMore() {
    const listed = list.children.length;
    relist(listed + treesListed);
    list.children[listed].firstChild.focus();
  }

  // The whole list is one tab stop.
  function markCurrent() {
    const entries = [...list.querySelectorAll("button")], entry = entries.find((button) => current.includes(Number(button.value)));
    for (const button of entries) fill(button, { "aria-current": String(current.includes(Number(button.value))), tabindex: button === (entry ?? entries[0]) ? 0 : -1 }, []);
    if (entry && (entry.offsetTop < list.scrollTop || entry.offsetTop > list.scrollTop + list.clientHeight - entry.offsetHeight)) {
      list.scrollTop = entry.offsetTop - list.clientHeight / 2;
    }
  }

  function moveInList(event) {
    const item = event.target.closest("li");
    const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling, Home: list.firstElementChild, End: list.lastElementChild }[event.key];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    fill(next.firstChild, { tabindex: 0 }, []).focus();
  }

  function show(ids, finding) {
    current = ids;
    const told = [...new Set([finding, ...ids.flatMap((id) => byID.get(id)?.guilt ?? [])])].filter(Boolean);
    const linkTo = (ref, text) => treeLink(ref, text, byID.has(ref.id) && (() => go({ tree: byID.get(ref.id).key })));
    const context = { marked: new Set(told.flatMap((one) => one.marks.spans)), severalSpouts, linkTo };
    const notFitted = () => el("p", {}, "A tree of this finding did not fit on the page. To draw it: ", treeCommand({ message: finding.message_id, trace: finding.trace_id }));
    refill(panel,
      told.map((one) => el("p.callout", {}, capital(one.message).replace(/\.?$/, "."), " The spans that show it are marked.")),
      ids.map((id) => (byID.has(id) ? treeView(byID.get(id), context) : notFitted())));
    markCurrent();
  }

  // open returns a sentence if the place names something that is not here.
  function open(place) {
    const finding = findings.find((one) => one.key === place.finding), tree = all.find((one) => one.key === place.tree);
    if (!finding && !tree) {
      show(run.drawn.trees.slice(0, 1).map((first) => first.id));
      if (place.finding !== undefined) return `This run has no finding ${place.finding}.`;
      return place.tree !== undefined && [`This page has no tree ${place.tree}. To search the whole run: `, treeCommand({ trace: place.tree.split(".")[0] })];
    }
    show(finding?.marks.trees ?? [tree.id], finding);
    if (place.section) return false;
    panel.focus({ preventScroll: true });
    panel.querySelector("h3")?.scrollIntoView({ block: "nearest" });
    if (finding || panel.offsetTop > list.offsetTop || panel.getBoundingClientRect().top < 0) panel.scrollIntoView();
    if (finding) panel.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
    return false;
  }

  const buttonFor = (finding) => finding.marks && el("button.to-tree", { type: "button", "data-key": finding.key, onclick: () => go({ finding: finding.key }) }, "Show its tree");

  function openFirstMatch(event) {
    event.preventDefault();
    const { found, absent } = matches();
    if (found.length && !absent) go({ tree: found[0].key });
  }

  relist();
  const body = el("div.browser", {}, el("div", {}, el("form", { role: "search", onsubmit: openFirstMatch }, search, filter), status, list, more), panel);
  const has = (place) => findings.some((one) => one.key === place.finding) || all.some((one) => one.key === place.tree);
  return { open, has, buttonFor, empty: !all.length, section: section("trees", "Tuple trees", coverage(run), all.length && body) };
}

function coverage(run) {
  const roots = run.totals.roots, leftOut = roots - run.drawn.trees.filter((tree) => tree.message !== undefined).length;
  const { rootless, trees } = run.drawn, rootlessHere = trees.length - (roots - leftOut);
  const all = roots ? `The tree of every recorded attempt is here: ${number(roots)} in all.` : run.account.complete ? "No spout's emit has a message id." : "No spout's emit with a message id is among the spans that are here.";
  const some = `${number(roots - leftOut)} of ${count(roots, "tree")} are here: those of findings, then some that were not acked or were replayed, ` +
    `the slowest and the first. To draw any of the other ${number(leftOut)}: `;
  return [
    leftOut ? note(some, el("code", {}, "verify tree --message ID PATH")) : note(all),
    rootless && note(`Trees with no root, which are untracked or whose top is absent: ${number(rootlessHere)} of ${number(rootless)} are here. `,
      rootlessHere < rootless && ["To draw another: ", el("code", {}, "verify tree --trace ID PATH")]),
  ];
}

function notOnPage(id, run) {
  if (!run.account.complete) return el("p", {}, "No tree on this page has exactly this id, but it may be among the spans that are missing. A part of a tree is found by its trace id.");
  if (run.drawn.trees.length === run.totals.roots + run.drawn.rootless) return el("p", {}, "No tree of this run has exactly this id.");
  return el("p", {}, "No tree on this page has exactly this id. To search the whole run: ", treeCommand(/^[0-9a-f]{32}$/i.test(id) ? { trace: id } : { message: id }));
}

function treeListEntry(tree, withSpout, onclick) {
  const details = [withSpout && tree.spout, tree.attempts > 1 && `attempt ${tree.attempt}`].filter(Boolean).join(", ");
  return el("button", { type: "button", value: tree.id, onclick },
    el("span.id", {}, el("bdi", {}, tree.message ?? tree.trace), details && el("small", {}, " ", details)),
    tree.guilt.length ? badge("violation") : [tree.took !== undefined && el("small", {}, duration(tree.took)), listedAs(tree)]);
}

// treeLink leads to a tree on the page, or else tells how to draw it.
function treeLink(ref, text, follow) {
  const explain = (event) => event.currentTarget.replaceWith(el("span.note", { role: "status" }, text, " is not on this page: ", treeCommand(ref), " "));
  return el(follow ? "button.link" : "button.link.absent", { type: "button", onclick: follow || explain }, text);
}

// treeCommand quotes an id so that a shell takes it as it is.
function treeCommand({ message, trace }) {
  const quote = (id) => {
    if (/^\w[\w.:/@+-]*$/.test(id)) return id;
    if (printable(id) === id) return `'${id.replaceAll("'", "'\\''")}'`;
    return `$'${[...new TextEncoder().encode(id)].map((byte) => "\\x" + byte.toString(16).padStart(2, "0")).join("")}'`;
  };
  return el("code", {}, `verify tree ${message || !trace ? `--message ${quote(message)}` : `--trace ${quote(trace)}`} PATH`);
}
