// Lays a topology out from the top down. Components take the even ranks. An
// edge takes a place in each rank that it crosses, and its label the first,
// so that no line runs through a box or a label.

const rankHeight = 54, placeGap = 18, sideMargin = 12;

// layOut gives each box an x and a y, and each link its places. Boxes and links bring their widths.
function layOut(boxes, links) {
  rankBoxes(boxes, links);
  const ranks = [];
  const put = (place) => ((ranks[place.rank] ??= []).push(place), place);
  boxes.forEach((box) => put(Object.assign(box, { above: [] })));
  // A box's labels are together at least as wide as it, so that a fan of them stands over its boxes.
  const inputs = new Map(boxes.map((box) => [box, links.filter((link) => (link.backward ? link.from : link.to) === box).length]));
  for (const link of links) {
    const [upper, lower] = link.backward ? [link.to, link.from] : [link.from, link.to];
    link.places = [put({ rank: upper.rank + 1, width: Math.max(link.width, lower.width / inputs.get(lower)), above: [upper] })];
    for (let rank = upper.rank + 2; rank < lower.rank; rank++) link.places.push(put({ rank, width: 0, above: [link.places.at(-1)] }));
    if (upper !== lower) lower.above.push(link.places.at(-1));
  }
  ranks.forEach(spreadRank);
  const places = ranks.flat();
  const left = places.reduce((x, p) => Math.min(x, p.x - p.width / 2), Infinity) - sideMargin;
  for (const place of places) Object.assign(place, { x: place.x - left, y: (place.rank + 0.5) * rankHeight });
  return { width: places.reduce((x, p) => Math.max(x, p.x + p.width / 2), 0) + sideMargin, height: ranks.length * rankHeight };
}

// rankBoxes marks the links that close a cycle, and puts each box below all that feed it by the others.
function rankBoxes(boxes, links) {
  const leaving = new Map(boxes.map((box) => [box, []])), finished = [], state = new Map();
  links.forEach((link) => leaving.get(link.from).push(link));
  function visit(box) {
    if (state.has(box)) return;
    state.set(box, "open");
    for (const link of leaving.get(box)) {
      link.backward = state.get(link.to) === "open";
      visit(link.to);
    }
    state.set(box, "done");
    finished.push(Object.assign(box, { rank: 0 }));
  }
  [...boxes.filter((box) => box.kind === "spout"), ...boxes].forEach(visit);
  for (const box of finished.reverse()) {
    for (const link of leaving.get(box)) if (!link.backward) link.to.rank = Math.max(link.to.rank, box.rank + 2);
  }
}

// spreadRank puts places under those that lead to them, as nearly as their widths allow.
function spreadRank(places) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
  places.forEach((place) => (place.wanted = mean(place.above.map((p) => p.x))));
  places.sort((a, b) => a.wanted - b.wanted);
  let edge = -Infinity;
  for (const place of places) {
    place.x = Math.max(place.wanted, edge + place.width / 2);
    edge = place.x + place.width / 2 + placeGap;
  }
  const drift = mean(places.map((place) => place.x - place.wanted));
  places.forEach((place) => (place.x -= drift));
}
