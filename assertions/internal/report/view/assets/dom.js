// Building blocks. Every string becomes a text node, so none is ever parsed as markup.

// printable spells out the characters that could hide, break or reorder text.
function printable(text) {
  return String(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

function fill(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, printable(value));
  }
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child instanceof Node ? child : printable(child));
  }
  return node;
}

// el makes an element from a name such as "p.note". Children that are falsy are left out.
function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElement(tag), { class: classes.join(" ") || undefined, ...properties }, children);
}

function svg(tag, properties = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const number = (n) => n.toLocaleString("en-US");
const clip = (text, limit) => ([...text].length > limit ? [...text].slice(0, limit - 1).join("") + "…" : text);
const percent = (part, whole) => `${(100 * part) / whole}%`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const note = (...children) => el("p.note", {}, children);

function count(n, noun) {
  const plural = noun.endsWith("py") ? noun.slice(0, -1) + "ies" : noun + (noun.endsWith("s") ? "es" : "s");
  return `${number(n)} ${n === 1 ? noun : plural}`;
}

function duration(micros) {
  const size = Math.abs(micros);
  if (size < 1e3) return `${Math.round(micros)} µs`;
  return size < 1e6 ? `${+(micros / 1e3).toFixed(1)} ms` : `${+(micros / 1e6).toFixed(2)} s`;
}

const tones = {
  pass: "good", acked: "good", whole: "good",
  fail: "bad", failed: "bad", timed_out: "bad", violation: "bad",
  inconclusive: "unclear", unknown: "unclear", abandoned: "unclear", unsettled: "unclear", lost: "unclear", incomplete: "unclear",
};
const toneOf = (word) => tones[word] ?? "neutral";
const badge = (word, tone = toneOf(word)) => el(`span.badge.${tone}`, {}, word.replace(/[_-]/g, " "));

function section(id, title, ...children) {
  return el("section", { id, tabindex: -1, "aria-labelledby": `${id}-title` }, el("h2", { id: `${id}-title` }, title), children);
}

// scroller lets the keyboard reach content that is larger than its box.
const scroller = (label, ...children) => el("div.scroll", { tabindex: 0, role: "group", "aria-label": label }, children);

const tableRowsShown = 1000;

// table takes columns of [heading, cell of a row, class].
function table(label, columns, rows) {
  const head = el("tr", {}, columns.map(([heading, , kind]) => el("th", { scope: "col", class: kind }, heading)));
  const body = rows.slice(0, tableRowsShown).map((row) => el("tr", {}, columns.map(([, cell, kind]) => el("td", { class: kind }, cell(row)))));
  return [
    scroller(label, el("table", {}, el("thead", {}, head), el("tbody", {}, body))),
    rows.length > tableRowsShown && note(`Left out: ${count(rows.length - tableRowsShown, "more row")}. verify --format json has them all.`),
  ];
}
