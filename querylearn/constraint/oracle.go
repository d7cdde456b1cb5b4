package constraint

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"folearn/internal/oracle"
	"folearn/internal/structure/delimited"
)

// TargetOracle answers from a known model, whose rules are taken over the problem's variables.
// It affirms a family if each member follows from the rules on that member's variables.
func TargetOracle(p *Problem, target *Model) (Oracle, error) {
	parameters, _, err := target.declare(target.parametersFor(&Examples{Variables: p.Variables}))
	if err != nil {
		return nil, err
	}
	in, err := target.instantiate(parameters, p.Variables)
	if err != nil {
		return nil, err
	}
	known := sync.OnceValue(in.premises)
	return func(_ context.Context, _ int, q Question) (bool, error) {
		if len(q.Constraints) > 0 {
			return in.affirms(known(), q.Constraints)
		}
		values, err := in.Variables.Values(q.Assignment)
		if err != nil {
			return false, err
		}
		broken, _ := in.Check(values)
		return broken == "", nil
	}, nil
}

func (in *Instance) affirms(known *premises, constraints []string) (bool, error) {
	for _, text := range constraints {
		if goal, err := in.ground(text); err != nil || !known.implyLocally(goal) {
			return false, err
		}
	}
	return true, nil
}

// readLine returns the next line, or gives up when the context ends.
func readLine(ctx context.Context, lines *bufio.Scanner) (string, error) {
	scanned := make(chan bool, 1)
	go func() { scanned <- lines.Scan() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case ok := <-scanned:
		if !ok && lines.Err() == nil {
			return "", io.EOF
		}
		return strings.TrimSpace(lines.Text()), lines.Err()
	}
}

// A Program is a shell Command that answers questions, with a writer for its
// Stderr and a Timeout for each answer, by default a minute.
type Program = oracle.Program

// ProgramOracle starts a program that reads each question as one line of JSON and writes a line
// with yes or no. An assignment is an object of values. A family is a [Question], with the key "constraints".
// The caller must call stop.
func ProgramOracle(ctx context.Context, p Program) (ask Oracle, stop func(), err error) {
	program, err := oracle.Start(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	return func(_ context.Context, number int, q Question) (bool, error) {
		var message any = q
		if q.Assignment != nil {
			message = q.Assignment
		}
		line, err := program.Ask(message)
		if err != nil {
			return false, fmt.Errorf("question %d: %w", number, err)
		}
		yes, ok := delimited.Truth(strings.Trim(line, `"`))
		if !ok {
			return false, fmt.Errorf("question %d: the oracle answered %.60q, not yes or no", number, line)
		}
		return yes, nil
	}, program.Close, nil
}

// PersonOracle shows each question and reads y, n, undo or quit.
func PersonOracle(p *Problem, screen io.Writer, keyboard io.Reader) Oracle {
	lines := bufio.NewScanner(keyboard)
	return func(ctx context.Context, number int, q Question) (bool, error) {
		text := q.Words + "\n"
		if q.Rule != "" {
			text += "  " + q.Rule + "\n"
		}
		if q.Assignment != nil {
			values, err := p.Variables.Values(q.Assignment)
			if err != nil {
				return false, err
			}
			text = "Is this allowed? Say no only if these values themselves break a rule.\n" + indent(p.Variables.Draw(values))
		}
		for prompt := fmt.Sprintf("\nQuestion %d. %s", number, text); ; prompt = "" {
			if _, err := io.WriteString(screen, prompt+"[y]es, [n]o, [u]ndo or [q]uit: "); err != nil {
				return false, err
			}
			line, err := readLine(ctx, lines)
			line = strings.ToLower(line)
			switch {
			case errors.Is(err, io.EOF) || line == "q" || line == "quit":
				return false, ErrStop
			case line == "u" || line == "undo":
				return false, ErrUndo
			}
			if yes, ok := delimited.Truth(line); ok || err != nil {
				return yes, err
			}
		}
	}
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
}
