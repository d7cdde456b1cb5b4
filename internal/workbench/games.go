package workbench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"folearn/gaifman/game"
	"folearn/gaifman/splitter"
	"folearn/logic"
	"folearn/structure"
)

// board is two graphs and the rules of a game on them. Moves give vertices by their places.
type board struct {
	Graphs [2]graph
	game.Rules
}

func (b board) build() (s [2]*structure.Structure, err error) {
	for i := 0; i < 2 && err == nil; i++ {
		s[i], err = b.Graphs[i].build()
	}
	return s, err
}

func solveEF(ctx context.Context, q board) (map[string]any, error) {
	s, err := q.build()
	if err != nil {
		return nil, err
	}
	r, err := game.Solve(ctx, s[0], s[1], q.Rules)
	if err != nil {
		return nil, err
	}
	answer := map[string]any{"winner": r.Winner, "rounds": r.Rounds, "notes": r.Notes}
	if r.Sentence != nil {
		answer["sentence"] = logic.Pretty(r.Sentence, 46)
	}
	return answer, nil
}

// A turn is what the person did in one round.
type turn struct {
	Lift   *int
	Pick   *game.Move
	Images []structure.Element
}

type efQuestion struct {
	board
	Side  game.Player
	Turns []turn
}

// efState is the game after the person's turns, each answered by the computer.
type efState struct {
	Pairs    []game.Pair `json:"pairs"`
	Played   []game.Pair `json:"played"`
	Winner   game.Player `json:"winner"`
	Why      string      `json:"why"`
	Forecast game.Player `json:"forecast"`
	// Needs is the field of a turn that the person is to fill next.
	Needs  string              `json:"needs"`
	Attack *game.Move          `json:"attack"`
	Images []structure.Element `json:"images"`
}

func playEF(ctx context.Context, q efQuestion) (*efState, error) {
	s, err := q.build()
	if err != nil {
		return nil, err
	}
	m, err := game.NewMatch(ctx, s[0], s[1], q.Rules)
	if err != nil {
		return nil, err
	}
	played := []game.Pair{}
	for turns := append(q.Turns, turn{}); ; turns = turns[1:] {
		state := &efState{Pairs: []game.Pair{}, Played: played}
		if state.Winner, state.Why = m.Outcome(); state.Winner != "" {
			state.Pairs = append(state.Pairs, m.Pairs()...)
			return state, nil
		}
		if pick := turns[0].Pick; pick != nil && (pick.Side < 0 || pick.Side > 1 || int(pick.Element) >= s[pick.Side].Size()) {
			return nil, errors.New("a move names no vertex")
		}
		pair, err := q.round(m, turns[0], state)
		if err == nil && state.Needs != "" {
			state.Pairs = append(state.Pairs, m.Pairs()...)
			state.Forecast, err = m.Forecast()
			return state, err
		}
		if err == nil {
			err = m.Place(pair)
		}
		if err != nil {
			return nil, err
		}
		played = append(played, pair)
	}
}

// round plays as much of a round as t allows, and notes in state what is missing.
func (q efQuestion) round(m *game.Match, t turn, state *efState) (pair game.Pair, err error) {
	needs := func(field string) (game.Pair, error) { state.Needs = field; return pair, err }
	if m.MustLift() {
		if q.Side != game.Spoiler {
			t.Lift = new(int)
			*t.Lift, err = m.BestLift()
		}
		if t.Lift == nil || err != nil {
			return needs("lift")
		}
		if err = m.Lift(*t.Lift); err != nil {
			return pair, err
		}
	}
	switch {
	case q.Side == game.Spoiler && q.Bijective:
		if state.Images, err = m.BestBijection(); t.Pick == nil || t.Pick.Side != 0 {
			return needs("pick")
		}
		return game.Pair{t.Pick.Element, state.Images[t.Pick.Element]}, err
	case q.Side == game.Spoiler:
		if t.Pick == nil {
			return needs("pick")
		}
		return m.BestAnswer(*t.Pick)
	case q.Bijective:
		if t.Images == nil {
			return needs("images")
		}
		return m.BestPick(t.Images)
	}
	attack, err := m.BestMove()
	if state.Attack = &attack; t.Pick == nil || t.Pick.Side == attack.Side {
		return needs("pick")
	}
	pair[attack.Side], pair[t.Pick.Side] = attack.Element, t.Pick.Element
	return pair, err
}

type splitterQuestion struct {
	Graph  graph
	Radius int
	Side   string
	Turns  []structure.Element // the person's
}

type splitterState struct {
	Best    int                 `json:"best"`
	Optimal bool                `json:"optimal"`
	Arena   splitter.Arena      `json:"arena"`
	Moves   []structure.Element `json:"moves"` // Connector's and Splitter's, in turn
}

func playSplitter(ctx context.Context, q splitterQuestion) (*splitterState, error) {
	s, err := q.Graph.build()
	if err != nil {
		return nil, err
	}
	g, err := splitter.Solve(ctx, s, q.Radius)
	if err != nil {
		return nil, err
	}
	state := &splitterState{Best: g.Rounds, Optimal: g.Optimal, Arena: g.Start(), Moves: []structure.Element{}}
	for len(state.Arena) > 0 {
		connects := len(state.Moves)%2 == 0
		var e structure.Element
		switch persons := connects == (q.Side == "connector"); {
		case persons && len(q.Turns) == 0:
			return state, nil
		case persons:
			if e, q.Turns = q.Turns[0], q.Turns[1:]; !slices.Contains(state.Arena, e) {
				err = fmt.Errorf("move %d names no vertex in play", len(state.Moves)+1)
			}
		case connects:
			e, err = g.Connect(state.Arena)
		default:
			e, err = g.Delete(state.Arena)
		}
		if err != nil {
			return nil, err
		}
		if state.Moves = append(state.Moves, e); connects {
			state.Arena = g.Ball(state.Arena, e)
		} else {
			state.Arena = state.Arena.Without(e)
		}
	}
	return state, nil
}
