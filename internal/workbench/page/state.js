// The state of the page, the link that holds it, and questions to the server.

const VERSION = 1;

export const state = {
  version: VERSION, tab: 'learn', graphs: {}, chosen: [],
  labels: [], arity: 1, brush: 'positive', rank: 2, params: 1, counting: false, exact: false, showRead: true,
  formula: '', definitions: [],
  editing: 'main', edge: 'E', directed: false, colour: 'red',
  efSide: 'spoiler', rounds: 3, pebbles: 0, bijective: false, reveal: false, efTurns: [], images: null,
  splitterSide: 'splitter', radius: 1, splitterTurns: [],
};

const through = (data, stream) => new Response(new Blob([data]).stream().pipeThrough(stream));

// writeLink puts the state in the address, compressed.
export async function writeLink() {
  const bytes = new Uint8Array(await through(JSON.stringify(state), new CompressionStream('deflate')).arrayBuffer());
  const text = btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''));
  history.replaceState(null, '', '#' + text.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', ''));
}

export async function readLink() {
  let saved;
  try {
    const bytes = Uint8Array.from(atob(location.hash.slice(1).replaceAll('-', '+').replaceAll('_', '/')), c => c.charCodeAt(0));
    saved = await through(bytes, new DecompressionStream('deflate')).json();
  } catch {
    throw new Error('The link is damaged or cut short, so this is a fresh page.');
  }
  if (saved.version > VERSION) throw new Error('The link comes from a newer folearn, so this is a fresh page.');
  Object.assign(state, saved);
}

export async function ask(what, question, signal) {
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(question), signal };
  const response = await fetch('api/' + what, request).catch(() => {
    throw new Error('There is no answer. Is folearn serve still running?');
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

// forget drops whatever refers to vertices of a graph by their places.
export function forget(slot) {
  if (slot === 'main') state.splitterTurns = [];
  else Object.assign(state, { efTurns: [], images: null });
}
