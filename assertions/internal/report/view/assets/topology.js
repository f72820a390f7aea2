// The topology as boxes and arrows, with the copies counted on each arrow.

const boxHeight = 42, mostBoxes = 500, mostLinks = 1000;
// A drawing wider than halfPage takes a row of its own. It shrinks to leastScale before it scrolls.
const halfPage = 520, leastScale = 0.8;

function topologySection(topology) {
  if (!topology?.components.length) return section("topology", "Topology", note("No start span gives the topology."));
  const { components, edges } = topology;
  const drawable = components.length <= mostBoxes && edges.length <= mostLinks;
  const settings = [topology.timeout_ms && `timeout ${duration(topology.timeout_ms * 1e3)}`, topology.max_pending && `max pending ${number(topology.max_pending)}`];
  return section("topology", "Topology",
    note([count(components.length, "component"), ...settings.filter(Boolean)].join(" · ")),
    drawable ? scroller("Topology", topologyDrawing(topology)) : note("This topology is too large to draw."),
    el("details.more", { open: !drawable && "" }, el("summary", {}, "Edges as a table"), table("Edges", [
      ...["from", "to", "stream", "grouping"].map((key) => [capital(key), (edge) => clip(edge[key], 60)]),
      counter("Copies", "copies"), counter("Local", "local"), counter("TCP", "tcp"), counter("Dropped", "dropped"), counter("Failed", "failed"),
    ], edges)));
}

function topologyDrawing({ components, edges }) {
  const boxes = new Map(components.map((c) => {
    const lines = [clip(printable(c.id), 28), `${c.kind} · ${count(c.tasks, "task")}`];
    return [c.id, { ...c, lines, width: Math.max(lines[0].length * 8.4, lines[1].length * 6.4) + 26 }];
  }));
  const links = edges.filter((edge) => boxes.has(edge.from)).map((edge) => {
    const trouble = [edge.failed && `${number(edge.failed)} failed`, edge.dropped && `${number(edge.dropped)} dropped`].filter(Boolean).join(", ");
    const how = (edge.stream === "default" ? "" : `“${clip(printable(edge.stream), 20)}” `) + edge.grouping;
    const width = Math.max(how.length + number(edge.copies).length + 2, trouble.length) * 6.6 + 8;
    return { edge, trouble, how, width, from: boxes.get(edge.from), to: boxes.get(edge.to) };
  });
  const { width, height } = layOut([...boxes.values()], links);
  const arrowhead = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto-start-reverse" },
    svg("path", { d: "M0 0L8 4L0 8z" }));
  return svg("svg", { class: width > halfPage ? "topology wide" : "topology", style: { maxWidth: `${width}px`, minWidth: `${width * leastScale}px` },
    viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The topology; the table of edges says the same" },
    arrowhead, links.map(linkLine), links.map(linkLabel), [...boxes.values()].map(componentBox));
}

function linkLine(link) {
  const [upper, lower] = link.backward ? [link.to, link.from] : [link.from, link.to];
  // A line meets a box on the side that it comes from, so that lines and arrowheads stay apart.
  const port = (box, place, side) => ({ x: box.x + Math.max(-box.width / 3, Math.min(box.width / 3, (place.x - box.x) / 3)), y: box.y + (side * boxHeight) / 2 });
  const first = port(upper, link.places[0], 1);
  const points = upper === lower
    ? [{ ...first, x: first.x - 8 }, link.places[0], { ...first, x: first.x + 8 }]
    : [first, ...link.places, port(lower, link.places.at(-1), -1)];
  const curves = points.slice(1).map((to, i) => {
    const from = points[i], middle = (from.y + to.y) / 2;
    return `C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
  });
  return svg("path", {
    class: link.edge.copies ? "link" : "link idle", d: `M${points[0].x} ${points[0].y}${curves.join("")}`,
    [link.backward ? "marker-start" : "marker-end"]: "url(#arrow)",
  });
}

function linkLabel({ edge, places: [{ x, y }], width, how, trouble }) {
  const height = trouble ? 28 : 16, top = y - height / 2 - 2;
  return svg("g", { class: "label" },
    svg("title", {}, `${edge.from} to ${edge.to}: ${count(edge.copies, "copy")}, ${number(edge.local)} local and ${number(edge.tcp)} over TCP`),
    svg("rect", { x: x - width / 2, y: top, width, height, rx: 4 }),
    svg("text", { x, y: top + 12 }, svg("tspan", { class: "copies" }, number(edge.copies)), ` ${how}`),
    trouble && svg("text", { x, y: top + 25, class: "trouble" }, trouble));
}

function componentBox({ id, kind, x, y, width, lines }) {
  return svg("g", { class: `box ${kind}` }, svg("title", {}, id),
    svg("rect", { x: x - width / 2, y: y - boxHeight / 2, width, height: boxHeight, rx: kind === "spout" ? boxHeight / 2 : 7 }),
    svg("text", { x, y: y - 2, class: "name" }, lines[0]),
    svg("text", { x, y: y + 13 }, lines[1]));
}
