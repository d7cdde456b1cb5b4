package workbench

import (
	"context"
	"errors"
	"slices"

	"folearn/gaifman/game"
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

type solution struct {
	Winner   game.Player `json:"winner"`
	Rounds   int         `json:"rounds"`
	Sentence string      `json:"sentence"`
	Notes    []string    `json:"notes"`
}

func solveEF(ctx context.Context, q board) (*solution, error) {
	s, err := q.build()
	if err != nil {
		return nil, err
	}
	r, err := game.Solve(ctx, s[0], s[1], q.Rules)
	if err != nil {
		return nil, err
	}
	answer := &solution{Winner: r.Winner, Rounds: r.Rounds, Notes: r.Notes}
	if r.Sentence != nil {
		answer.Sentence = logic.Pretty(r.Sentence, formulaWidth)
	}
	return answer, nil
}

type move struct {
	Side    int               `json:"side"`
	Element structure.Element `json:"element"`
}

// A turn is one round. The page gives what the person did, and gets it back with the computer's
// part. A finished turn is replayed as it stands, so changing the number of rounds keeps the moves so far.
type turn struct {
	Lift   *int                `json:"lift,omitempty"`   // a place among the pairs on the board
	Attack *move               `json:"attack,omitempty"` // Spoiler's
	Pick   *move               `json:"pick,omitempty"`   // the person's
	Images []structure.Element `json:"images,omitempty"`
	Pair   *game.Pair          `json:"pair,omitempty"`
}

type efQuestion struct {
	board
	Side     game.Player
	Turns    []turn
	Forecast bool
}

// round is a turn that has been played.
type round struct {
	Pair   game.Pair `json:"pair"`
	First  int       `json:"first"`  // the side on which Spoiler moved
	Number int       `json:"number"` // of the pebbles
	Lifted bool      `json:"lifted"`
}

// efState is the game after the turns.
type efState struct {
	Turns   []turn      `json:"turns"`
	Log     []round     `json:"log"`
	Pairs   []game.Pair `json:"pairs"`
	Numbers []int       `json:"numbers"`

	// Needs is the field of Open, the turn in progress, that the person is to fill.
	Needs    string      `json:"needs"`
	Open     turn        `json:"open"`
	Lifted   int         `json:"lifted"` // the number of the pair that Open has lifted
	Forecast game.Player `json:"forecast"`

	End *ending `json:"end"`
}

type ending struct {
	Winner game.Player `json:"winner"`
	Why    string      `json:"why"`
	// Fact holds the pairs of which a fact or an equality is true on Side alone.
	Fact []game.Pair `json:"fact"`
	Side int         `json:"side"`
	// Safe are the answers with which Duplicator would have survived the last round.
	Safe []structure.Element `json:"safe"`
	// Slip is the round in which the person gave away a won game, or 0.
	Slip int `json:"slip"`
}

// match plays the turns of a question.
type match struct {
	*game.Match
	efQuestion
	sizes [2]int
	state efState
	safe  []structure.Element // in the last round
}

func newMatch(ctx context.Context, q efQuestion) (*match, error) {
	s, err := q.build()
	if err != nil {
		return nil, err
	}
	m, err := game.NewMatch(ctx, s[0], s[1], q.Rules)
	state := efState{Turns: append([]turn{}, q.Turns...), Log: []round{}}
	return &match{Match: m, efQuestion: q, sizes: [2]int{s[0].Size(), s[1].Size()}, state: state}, err
}

func (m *match) isOver() bool {
	winner, _ := m.Outcome()
	return winner != ""
}

func playEF(ctx context.Context, q efQuestion) (*efState, error) {
	m, err := newMatch(ctx, q)
	for err == nil && !m.isOver() && m.state.Needs == "" {
		err = m.playRound()
	}
	if err != nil {
		return nil, err
	}
	m.state.Pairs, m.state.Numbers = append([]game.Pair{}, m.Pairs()...), m.Numbers()
	if m.isOver() {
		m.state.End = m.ending(ctx)
	} else if q.Forecast {
		m.state.Forecast, err = m.Match.Forecast()
	}
	return &m.state, err
}

// playRound plays the next turn, or notes what it lacks.
func (m *match) playRound() (err error) {
	var t turn
	i := len(m.state.Log)
	if i < len(m.Turns) {
		t = m.Turns[i]
	}
	if !m.isOnBoard(t.Pick) || !m.isOnBoard(t.Attack) {
		return errors.New("a move names no vertex")
	}
	m.state.Needs, err = m.lift(&t)
	if err == nil && m.state.Needs == "" && t.Pair == nil {
		m.state.Needs, err = m.complete(&t)
	}
	if err != nil || m.state.Needs != "" {
		m.state.Open = t
		return err
	}
	r := round{Pair: *t.Pair, Lifted: m.state.Lifted > 0}
	if t.Attack != nil {
		r.First, m.safe = t.Attack.Side, m.SafeAnswers(game.Move(*t.Attack))
	}
	if err := m.Place(r.Pair); err != nil {
		return err
	}
	r.Number = m.Numbers()[len(m.Numbers())-1]
	m.state.Turns[i], m.state.Lifted = t, 0
	m.state.Log = append(m.state.Log, r)
	return nil
}

func (m *match) isOnBoard(at *move) bool {
	if at == nil {
		return true
	}
	return (at.Side == 0 || at.Side == 1) && int(at.Element) < m.sizes[at.Side]
}

// lift frees a pair of pebbles if all are in use.
func (m *match) lift(t *turn) (needs string, err error) {
	switch {
	case !m.MustLift():
		return "", nil
	case t.Lift == nil && m.Side == game.Spoiler:
		return "lift", nil
	case t.Lift == nil:
		t.Lift = new(int)
		if *t.Lift, err = m.BestLift(); err != nil {
			return "", err
		}
	}
	numbers := m.Numbers()
	if err := m.Lift(*t.Lift); err != nil {
		return "", err
	}
	m.state.Lifted = numbers[*t.Lift]
	return "", nil
}

// complete makes the computer's moves in t and sets its Pair. If the person must move first, it names that field.
func (m *match) complete(t *turn) (needs string, err error) {
	var pair game.Pair
	switch {
	case m.Side == game.Spoiler && m.Bijective:
		t.Images, err = m.BestBijection()
		if err != nil || t.Pick == nil || t.Pick.Side != 0 {
			return "pick", err
		}
		pair = game.Pair{t.Pick.Element, t.Images[t.Pick.Element]}
	case m.Side == game.Spoiler:
		t.Attack = t.Pick
		if t.Pick == nil {
			return "pick", nil
		}
		pair, err = m.BestAnswer(game.Move(*t.Pick))
	case m.Bijective:
		if t.Images == nil {
			return "images", nil
		}
		pair, err = m.BestPick(t.Images)
	default:
		err = m.moveAsSpoiler(t)
		if err != nil || t.Pick == nil || t.Pick.Side == t.Attack.Side {
			return "pick", err
		}
		pair = game.Move(*t.Attack).Pair(t.Pick.Element)
	}
	t.Pair = &pair
	return "", err
}

// moveAsSpoiler makes the computer's move as Spoiler, unless t has it.
func (m *match) moveAsSpoiler(t *turn) error {
	switch {
	case t.Attack != nil:
		return nil
	case t.Pick != nil: // a link of version 1 has only the answer, which was to the first of the best moves
		moves, err := m.BestMoves()
		if err == nil {
			t.Attack = new(move(moves[0]))
		}
		return err
	}
	best, err := m.BestMove()
	t.Attack = new(move(best))
	return err
}

func (m *match) ending(ctx context.Context) *ending {
	end := &ending{Safe: m.safe}
	end.Winner, end.Why = m.Outcome()
	if d, found := m.Difference(); found {
		end.Fact, end.Side = slices.Compact(d.Pairs), d.Side
	}
	if end.Winner != m.Side {
		end.Slip = m.lastChance(ctx)
	}
	return end
}

// lastChance plays a lost game again, and returns the last round before which the person could have won.
// It returns 0 if there is none, or if the game is too large to tell.
func (m *match) lastChance(ctx context.Context) (round int) {
	q := m.efQuestion
	q.Turns = m.state.Turns
	again, err := newMatch(ctx, q)
	for err == nil && !again.isOver() {
		var winner game.Player
		if winner, err = again.Match.Forecast(); err == nil && winner != m.Side {
			break
		}
		round++
		err = errors.Join(err, again.playRound())
	}
	if err != nil {
		return 0
	}
	return round
}
