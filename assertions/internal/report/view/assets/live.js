// Keeping a served page up to date without losing the reader's place.

const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

// keepUpdated asks again at once, since the server answers only when it has a newer result.
async function keepUpdated(update) {
  const stale = document.getElementById("stale");
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  for (let heard = Date.now(), final = false; !final; ) {
    while (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    try {
      const response = await fetch("page.json", { signal: AbortSignal.timeout(20_000) });
      if (!response.ok) throw new Error(response.statusText);
      const data = await response.json();
      update(data);
      [heard, final, stale.hidden] = [Date.now(), data.live.final, true];
    } catch {
      refill(stale, `The verifier does not answer. This is how things stood at ${clock(heard)}.`).hidden = false;
      await pause(2000);
    }
  }
}

function waitingPage() {
  return [el("header", {}, el("strong.brand", {}, "stormproof")), el("main", {},
    el("section.verdict.neutral", { id: "verdict" }, el("div", {}, el("h1", {}, el("span.word", {}, "waiting")), el("p.claim", {}, "No span of a run has come yet."))))];
}

// mend makes old like fresh, and keeps the nodes that it can: with them go scrolling, focus and open details.
// Selected text stays as it is, unless the update is urgent.
function mend(old, fresh, urgent) {
  if (old instanceof Text) {
    if (old.data !== fresh.data && (urgent || getSelection().isCollapsed || !getSelection().containsNode(old, true))) old.data = fresh.data;
    return;
  }
  if (fresh.hasAttribute("data-apart")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText; // the page's policy forbids the attribute
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const kind = (node) => (node instanceof Text ? "" : `${node.nodeName} ${node.id || node.getAttribute("data-key") || node.classList[0]}`);
  const spare = [...old.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((node) => kind(node) === kind(child));
    if (at < 0) return child;
    mend(spare[at], child, urgent);
    return spare.splice(at, 1)[0];
  });
  spare.forEach((node) => node.remove());
  let next = old.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else old.insertBefore(child, next);
  }
}

// treeShelf holds the trees still, since a list that changes each second cannot be read, and a tree may be retired.
function treeShelf() {
  let shown, latest, touched;

  function put(trees, run) {
    [shown, latest, touched] = [trees, [trees, run], false];
    if (run.live && !run.live.final) {
      const renew = () => {
        put(...latest);
        shown.open(shown.has(currentPlace()) ? { ...currentPlace(), section: "trees" } : {});
        document.getElementById("latest-trees")?.focus({ preventScroll: true });
      };
      trees.section.firstChild.after(note(`As of ${clock(run.live.now)}. `, el("button.link", { id: "latest-trees", type: "button", onclick: renew }, "Show the latest")));
    }
    for (const event of ["input", "focusin", "wheel"]) trees.section.addEventListener(event, () => (touched = true), { passive: true });
    document.getElementById("trees")?.replaceWith(trees.section);
  }

  function offer(trees, run, verdictChanged) {
    latest = [trees, run];
    if (touched || shown.has(currentPlace()) || !(verdictChanged || run.live.final || shown.empty && !trees.empty)) return;
    put(trees, run);
    trees.open({});
  }

  function open(place) {
    if (!shown.has(place) && latest[0].has(place)) put(...latest);
    return shown.open(place);
  }

  return { put, offer, open };
}
