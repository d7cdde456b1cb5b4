package workbench

import (
	"context"
	"fmt"
	"slices"

	"folearn/gaifman/splitter"
	"folearn/structure"
)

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
	Ball    splitter.Arena      `json:"ball"`  // that Connector kept last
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
		switch isPersonsMove := connects == (q.Side == "connector"); {
		case isPersonsMove && len(q.Turns) == 0:
			return state, nil
		case isPersonsMove:
			e, q.Turns = q.Turns[0], q.Turns[1:]
			if !slices.Contains(state.Arena, e) {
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
		state.Moves = append(state.Moves, e)
		if connects {
			state.Ball = g.Ball(state.Arena, e)
			state.Arena = state.Ball
		} else {
			state.Arena = state.Arena.Without(e)
		}
	}
	return state, nil
}
