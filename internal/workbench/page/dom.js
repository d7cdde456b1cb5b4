// Helpers for the document. Users' text is only ever set as text.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function say(id, text = '') {
  const node = document.getElementById(id);
  if (node.textContent !== text) node.textContent = text; // or a screen reader would repeat it
}

export const list = (id, lines) => $('#' + id).replaceChildren(...lines.map(line => html('li', {}, line)));
export const count = (n, one, many = one + 's') => `${n} ${n === 1 ? one : many}`;
export const same = (a, b) => a.length === b.length && a.every((x, i) => x === b[i]);
