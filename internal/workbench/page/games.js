// The tabs that play games. The state holds only the person's turns, and the server replays them.

import { $, count, html, list, say } from './dom.js';
import { state } from './state.js';

const SIDES = ['A', 'B'];
const capital = word => word[0].toUpperCase() + word.slice(1);
const nameIn = (slot, place) => state.graphs[slot].vertices[place].name;

// take adds a part to the turn in progress, which may have begun by lifting a pair.
function take(part) {
  const last = state.efTurns.at(-1), isOpen = last && !last.pick && !last.images;
  state.efTurns.push({ ...isOpen ? state.efTurns.pop() : {}, ...part });
  Object.assign(state, { images: null, chosen: [] });
}

function instruction(game) {
  if (game.winner) return `${capital(game.winner)} wins: ${game.why}.`;
  const round = `Round ${game.played.length + 1} of ${state.rounds}. `;
  if (game.needs === 'lift') return round + 'All pebbles are in use: lift a pair.';
  if (game.needs === 'images') return round + 'Give a bijection. To change it, click a vertex of A and then its image in B.';
  if (game.images) return round + 'Duplicator gave the bijection shown. Pick a vertex, with its partner.';
  if (!game.attack) return round + 'Pick a vertex in A or B.';
  const side = SIDES[game.attack.Side];
  return round + `Spoiler picks ${nameIn(side, game.attack.Element)} in ${side}. Answer in ${SIDES[1 - game.attack.Side]}.`;
}

// letter names the place of a vertex of A, so that a bijection shows as equal letters.
const letter = place => (place >= 26 ? letter(Math.floor(place / 26) - 1) : '') + String.fromCharCode(97 + place % 26);

export const ef = {
  slots: () => SIDES,
  game: null, // null while the server thinks

  setUp(change) {
    this.change = change;
    $('#ef-undo').onclick = () => change({ efTurns: state.efTurns.slice(0, -1), images: null, chosen: [] });
    $('#ef-restart').onclick = () => change({ efTurns: [], images: null, chosen: [] });
  },

  click(slot, place) {
    const game = this.game, side = SIDES.indexOf(slot);
    if (game?.needs === 'lift') {
      const lift = game.pairs.findIndex(pair => pair[side] === place);
      if (lift >= 0) take({ lift });
    } else if (game?.needs === 'images') {
      this.redirect(side, place);
    } else if (game?.images) {
      take({ pick: { side: 0, element: side === 0 ? place : game.images.indexOf(place) } });
    } else if (game?.needs && game.attack?.Side !== side) {
      take({ pick: { side, element: place } });
    }
  },

  // redirect chooses a vertex of A, or makes place its image by an exchange.
  redirect(side, place) {
    const [from] = state.chosen;
    state.chosen = side === 0 ? [place] : [];
    if (side === 0 || from === undefined) return;
    state.images[state.images.indexOf(place)] = state.images[from];
    state.images[from] = place;
  },

  paint(boards, game) {
    const images = game.needs === 'images' ? state.images : game.images;
    SIDES.forEach((slot, side) => {
      boards[slot].mark((_, place) => {
        const pebbles = game.pairs.flatMap((pair, i) => pair[side] === place ? [i + 1] : []).join(',');
        const isAttacked = game.attack?.Side === side && game.attack.Element === place;
        const isChosen = isAttacked || side === 0 && state.chosen[0] === place;
        const partner = images && (side === 0 ? images[place] : images.indexOf(place));
        return {
          classes: [pebbles && 'pebbled', isChosen && 'chosen'],
          glyph: pebbles + (isAttacked ? '?' : '') + (images ? letter(side === 0 ? place : partner) : ''),
          words: [pebbles && 'pebble ' + pebbles, isChosen && 'picked', images && 'paired with ' + nameIn(SIDES[1 - side], partner)],
        };
      });
    });
    boards.A.legend();
    boards.B.legend(['pebbled', '1', 'the first pair of pebbles'], game.attack && ['chosen', '?', 'to be answered'],
      images && ['', 'a', 'equal letters show the bijection']);
  },

  showActions(game) {
    const button = (text, part) => html('button', { onclick: () => { take(part); this.change(); } }, text);
    $('#ef-actions').replaceChildren(
      ...game.needs === 'lift' ? game.pairs.map((_, lift) => button(`Lift pair ${lift + 1}`, { lift })) : [],
      ...game.needs === 'images' ? [button('Offer this bijection', { images: state.images })] : []);
  },

  async render(boards, ask) {
    const { graphs, rounds, pebbles, bijective } = state, rules = { graphs: [graphs.A, graphs.B], rounds, pebbles, bijective };
    this.game = null;
    const game = this.game = await ask('ef', { ...rules, side: state.efSide, turns: state.efTurns });
    if (game.needs === 'images') state.images ??= graphs.A.vertices.map((_, place) => place);
    this.paint(boards, game);
    this.showActions(game);
    say('ef-status', instruction(game));
    say('ef-forecast', state.reveal && game.forecast ? `From here, ${capital(game.forecast)} wins under best play.` : '');
    list('ef-log', game.played.map(([a, b]) => `${nameIn('A', a)} in A, with ${nameIn('B', b)} in B`));
    const solved = state.reveal ? await ask('solve', rules) : null;
    say('ef-sentence', solved?.sentence);
    say('ef-verdict', !solved ? '' : [solved.winner === 'duplicator'
      ? `Duplicator wins: no sentence of rank ${rounds} in this game's logic tells A from B.`
      : `Spoiler wins in ${count(solved.rounds, 'round')}.${solved.sentence ? ' This sentence holds in A and fails in B.' : ''}`,
    ...solved.notes ?? []].join(' '));
  },

  clear(boards) {
    for (const slot of SIDES) boards[slot].mark(() => ({}));
    for (const id of ['ef-status', 'ef-forecast', 'ef-actions', 'ef-log', 'ef-sentence', 'ef-verdict']) say(id);
  },
};

export const splitter = {
  slots: () => ['main'],
  arena: [],

  setUp(change) {
    $('#splitter-undo').onclick = () => change({ splitterTurns: state.splitterTurns.slice(0, -1) });
    $('#splitter-restart').onclick = () => change({ splitterTurns: [] });
  },

  click(_, place) {
    if (this.arena.includes(place)) state.splitterTurns.push(place);
  },

  async render({ main }, ask) {
    this.arena = [];
    const game = await ask('splitter', { graph: state.graphs.main, radius: state.radius, side: state.splitterSide, turns: state.splitterTurns });
    const { moves } = game, round = Math.floor(moves.length / 2), name = i => nameIn('main', moves[i]);
    this.arena = game.arena;
    main.mark((_, place) => {
      const isDeleted = moves.some((move, i) => i % 2 && move === place), isIn = game.arena.includes(place);
      const isCentre = moves.length % 2 === 1 && moves.at(-1) === place;
      return {
        classes: [isIn ? 'selected' : 'gone', isCentre && 'chosen'], glyph: isDeleted ? '×' : '',
        words: [isIn ? 'in play' : isDeleted ? 'deleted' : 'out of play', isCentre && 'picked by Connector'],
      };
    });
    main.legend(['selected', '', 'in play'], ['chosen', '', "Connector's pick"], ['gone', '×', 'deleted'], ['gone', '', 'outside the ball']);
    say('splitter-status', game.arena.length === 0 ? `Splitter wins after ${count(round, 'round')}.`
      : `Round ${round + 1}. ` + (moves.length % 2 ? `Connector picks ${name(moves.length - 1)}. Delete a vertex in play.` : 'Pick a vertex in play.'));
    say('splitter-best', `${game.optimal ? 'At best' : 'By deleting vertices of greatest degree'}, Splitter wins in ${count(game.best, 'round')}.`);
    list('splitter-log', Array.from({ length: round }, (_, i) => `Connector picks ${name(2 * i)}, Splitter deletes ${name(2 * i + 1)}`));
  },

  clear({ main }) {
    main.mark(() => ({}));
    for (const id of ['splitter-status', 'splitter-best', 'splitter-log']) say(id);
  },
};
