package constraint

import (
	"context"
	"errors"
	"fmt"
	"time"

	"folearn/querylearn/constraint/internal/acquire"
)

// Question asks whether an assignment breaks no constraint whose variables it all assigns,
// or else whether all constraints of a family must hold.
type Question struct {
	Assignment  Assignment `json:"assignment,omitempty"`
	Words       string     `json:"question,omitempty"` // such as "Must the cells of every row of g differ?"
	Rule        string     `json:"rule,omitempty"`     // the family with loops, where its cells can be named so
	Constraints []string   `json:"constraints,omitempty"`
}

// Oracle answers questions, which are numbered from 1. Its error may be [ErrStop] or [ErrUndo].
type Oracle func(ctx context.Context, number int, q Question) (yes bool, err error)

// Watched returns an oracle that reports the number of each question before o answers it.
func (o Oracle) Watched(report func(number int)) Oracle {
	return func(ctx context.Context, number int, q Question) (bool, error) {
		report(number)
		return o(ctx, number, q)
	}
}

// What an [Oracle] may return in place of an answer.
var (
	ErrStop = errors.New("stopped")               // end with what is known
	ErrUndo = errors.New("last answer retracted") // take the last answer back
)

// AskOptions adjusts [Ask]. The zero value asks partial assignments, as QuAcq does.
type AskOptions struct {
	Complete bool // ask only complete assignments, as active Conacq does
	General  bool // also ask about whole families
	Seed     uint64
	Examples []*Examples // taken as answers before the first question
	// Dialogue is a file that receives each answer at once. If it exists, its answers are not asked again.
	Dialogue string
}

// Outcome is the result of a dialogue.
type Outcome struct {
	*Model
	Queries int `json:"queries"`           // those of earlier runs included
	Resumed int `json:"resumed,omitempty"` // those of earlier runs
	// Converged says that every model that fits the answers is equivalent to this one.
	// Otherwise the model holds only the constraints known so far.
	Converged   bool    `json:"converged"`
	Candidates  int     `json:"candidates"`
	Seconds     float64 `json:"seconds"`              // spent finding questions
	LongestWait float64 `json:"longest_wait_seconds"` // for one question
}

// interview is the state of [Ask].
type interview struct {
	*evidence
	options  AskOptions
	learner  *acquire.Learner
	dialogue *dialogue
	given    int // the number of examples
	outcome  Outcome
}

// Ask questions the oracle until one model remains. If no model fits the answers, the error is a [*ClashError].
// A cancelled context gives the constraints known so far.
func Ask(ctx context.Context, p *Problem, oracle Oracle, o AskOptions) (result *Outcome, err error) {
	start := time.Now()
	ev, err := gather(p, o.Examples)
	if err != nil {
		return nil, err
	}
	t := &interview{evidence: ev, options: o, given: len(ev.answers)}
	if t.dialogue, err = openDialogue(o.Dialogue, t.vars); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.dialogue.close()) }()
	if err := t.resume(); err != nil {
		return nil, err
	}
	if err := t.dialogue.rewrite(); err != nil {
		return nil, err
	}
	if err := t.askAll(ctx, oracle, start); err != nil && !errors.Is(err, ErrStop) && ctx.Err() == nil {
		return nil, err
	}
	network, implied, err := t.learner.Network(context.WithoutCancel(ctx), t.outcome.Converged)
	t.outcome.Model = t.model(network, implied)
	t.outcome.Queries, t.outcome.Candidates = len(t.answers)-t.given, t.bias.Size()
	return &t.outcome, err
}

// resume takes in the answers of the dialogue file.
func (t *interview) resume() error {
	known, err := (&Model{Variables: t.vars}).Instantiate(nil)
	if err != nil {
		return err
	}
	for i, turn := range t.dialogue.turns {
		a, err := t.decode(turn, known)
		if err != nil {
			return fmt.Errorf("%s: answer %d: %w", t.options.Dialogue, i+1, err)
		}
		t.note(a, turn.Words)
	}
	t.outcome.Resumed = len(t.dialogue.turns)
	return t.replay()
}

func (t *interview) decode(turn turn, known *Instance) (a acquire.Answer, err error) {
	a.Yes = *turn.Yes
	if len(turn.Constraints) == 0 {
		a.Values, err = t.vars.Values(turn.Assignment)
		return a, err
	}
	for _, text := range turn.Constraints {
		tree, err := known.ground(text)
		if err != nil {
			return a, err
		}
		c, ok := t.bias.Find(tree)
		a.Family = append(a.Family, c)
		if !ok {
			return a, fmt.Errorf("%s is not in the language", text)
		}
	}
	return a, nil
}

func (t *interview) note(a acquire.Answer, words string) {
	t.families[len(t.answers)] = words
	t.add(a, fmt.Sprint("question ", len(t.answers)-t.given+1))
}

// replay starts a new learner on the answers so far.
func (t *interview) replay() error {
	o := t.options
	t.learner = acquire.NewLearner(t.bias, acquire.Options{Complete: o.Complete, General: o.General, Seed: o.Seed})
	for _, a := range t.answers {
		if err := t.learner.Record(a); err != nil {
			return t.explain(err)
		}
	}
	return nil
}

// askAll asks until the learner has no more questions, or the oracle or the context stops it.
func (t *interview) askAll(ctx context.Context, oracle Oracle, since time.Time) error {
	var asked []*acquire.Question // in this run, to be asked again after an undo
	var q *acquire.Question
	for ctx.Err() == nil {
		var err error
		if q == nil {
			q, err = t.learner.Next(ctx)
		}
		wait := time.Since(since).Seconds()
		t.outcome.Seconds += wait
		t.outcome.LongestWait = max(t.outcome.LongestWait, wait)
		t.outcome.Converged = q == nil && err == nil
		if q == nil {
			return err
		}
		question := Question{
			Assignment: t.vars.Assignment(q.Values), Words: q.Words, Rule: q.Rule, Constraints: t.texts(q.Family),
		}
		yes, err := oracle(ctx, len(t.answers)-t.given+1, question)
		since = time.Now()
		switch {
		case errors.Is(err, ErrUndo):
			q, err = nil, t.undo()
			if len(asked) > 0 {
				q, asked = asked[len(asked)-1], asked[:len(asked)-1]
			}
		case err == nil:
			err = t.answer(acquire.Answer{Values: q.Values, Family: q.Family, Yes: yes}, question)
			q, asked = nil, append(asked, q)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *interview) answer(a acquire.Answer, q Question) error {
	t.note(a, q.Words)
	if err := t.dialogue.append(turn{q, &a.Yes}); err != nil {
		return err
	}
	return t.explain(t.learner.Record(a))
}

func (t *interview) undo() error {
	if n := len(t.answers) - 1; n >= t.given {
		t.answers, t.sources = t.answers[:n], t.sources[:n]
		t.outcome.Resumed = min(t.outcome.Resumed, n-t.given)
		if err := t.dialogue.retract(); err != nil {
			return err
		}
	}
	return t.replay()
}
