package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"folearn/gaifman/game"
	"folearn/structure"
)

// opponent is the person who types moves.
type opponent struct {
	*env
	lines *bufio.Scanner
}

func newOpponent(e *env) opponent { return opponent{e, bufio.NewScanner(e.stdin)} }

// ask prompts until accept takes an answer.
func (o opponent) ask(prompt string, accept func(answer string) error) error {
	for {
		o.printf("%s\n", prompt)
		read := make(chan bool, 1)
		go func() { read <- o.lines.Scan() }()
		select {
		case <-o.ctx.Done():
			return o.ctx.Err()
		case ok := <-read:
			if !ok {
				return errors.Join(errors.New("the input ended before the game did"), o.lines.Err())
			}
		}
		err := accept(strings.TrimSpace(o.lines.Text()))
		if err == nil {
			return nil
		}
		o.printf("Try again: %v.\n", err)
	}
}

// askElement prompts until the answer names an element of s.
func (o opponent) askElement(prompt string, s *structure.Structure) (e structure.Element, err error) {
	err = o.ask(prompt, func(answer string) (err error) {
		e, err = elementNamed(s, answer)
		return err
	})
	return e, err
}

func elementNamed(s *structure.Structure, name string) (structure.Element, error) {
	e, ok := s.Lookup(name)
	if !ok {
		return 0, fmt.Errorf("there is no element %q", name)
	}
	return e, nil
}

func universeOf(s *structure.Structure) (all []structure.Element) {
	for e := range structure.Element(s.Size()) {
		all = append(all, e)
	}
	return all
}

// efGame is an Ehrenfeucht-Fraïssé game between a person and the computer.
type efGame struct {
	opponent
	s     [2]*structure.Structure
	match *game.Match
}

func playEF(e *env, s [2]*structure.Structure, rules game.Rules, human game.Player) error {
	match, err := game.NewMatch(e.ctx, s[0], s[1], rules)
	if err != nil {
		return err
	}
	t := efGame{newOpponent(e), s, match}
	round := map[game.Player]func() (game.Pair, error){game.Spoiler: t.asSpoiler, game.Duplicator: t.asDuplicator}
	if rules.Bijective {
		round[game.Spoiler], round[game.Duplicator] = t.pickFromBijection, t.giveBijection
	}
	e.printf("A: %s\nB: %s\n", firstNames(s[0], universeOf(s[0]), 40), firstNames(s[1], universeOf(s[1]), 40))
	for {
		if winner, why := match.Outcome(); winner != "" {
			e.printf("\n%s%s wins: %s.\n", strings.ToUpper(string(winner[:1])), winner[1:], why)
			e.printf("%s\n", map[bool]string{true: "You win.", false: "You lose."}[winner == human])
			return nil
		}
		e.printf("\nRound %d of %d.%s\n", rules.Rounds-match.Left()+1, rules.Rounds, t.pebbles())
		if err := t.lift(human); err != nil {
			return err
		}
		pair, err := round[human]()
		if err == nil {
			err = match.Place(pair)
		}
		if err != nil {
			return err
		}
	}
}

func (t efGame) pebbles() (text string) {
	for i, p := range t.match.Pairs() {
		text += fmt.Sprintf(" Pair %d: %s and %s.", t.match.Numbers()[i], t.s[0].Name(p[0]), t.s[1].Name(p[1]))
	}
	return text
}

func (t efGame) lift(human game.Player) error {
	switch {
	case !t.match.MustLift():
		return nil
	case human == game.Spoiler:
		return t.ask("Which pair do you lift? Type its number.", func(answer string) error {
			number, _ := strconv.Atoi(answer)
			return t.match.Lift(slices.Index(t.match.Numbers(), number))
		})
	}
	i, err := t.match.BestLift()
	if err != nil {
		return err
	}
	t.printf("Spoiler lifts pair %d.\n", t.match.Numbers()[i])
	return t.match.Lift(i)
}

func (t efGame) asSpoiler() (game.Pair, error) {
	var move game.Move
	err := t.ask("Your move? Type A or B, and an element.", func(answer string) (err error) {
		side, name, _ := strings.Cut(answer, " ")
		move.Side = slices.Index([]string{"A", "B"}, strings.ToUpper(side))
		if move.Side < 0 {
			return fmt.Errorf("a move looks like A %s", t.s[0].Name(0))
		}
		move.Element, err = elementNamed(t.s[move.Side], strings.TrimSpace(name))
		return err
	})
	if err != nil {
		return game.Pair{}, err
	}
	pair, err := t.match.BestAnswer(move)
	if err != nil {
		return pair, err
	}
	other, verb := 1-move.Side, "answers"
	if len(t.match.SafeAnswers(move)) == 0 {
		verb = "has no safe answer, and tries"
	}
	t.printf("Duplicator %s %s in %c.\n", verb, t.s[other].Name(pair[other]), 'A'+other)
	return pair, nil
}

func (t efGame) asDuplicator() (pair game.Pair, err error) {
	move, err := t.match.BestMove()
	if err != nil {
		return pair, err
	}
	other := 1 - move.Side
	prompt := fmt.Sprintf("Spoiler picks %s in %c. Your answer in %c?", t.s[move.Side].Name(move.Element),
		'A'+move.Side, 'A'+other)
	answer, err := t.askElement(prompt, t.s[other])
	return move.Pair(answer), err
}

func (t efGame) pickFromBijection() (pair game.Pair, err error) {
	images, err := t.match.BestBijection()
	if err != nil {
		return pair, err
	}
	arrows := namesIn(t.s[1], images)
	for a := range arrows {
		arrows[a] = t.s[0].Name(structure.Element(a)) + " -> " + arrows[a]
	}
	picked, err := t.askElement("Duplicator maps "+strings.Join(arrows, ", ")+". Your element of A?", t.s[0])
	return game.Pair{picked, images[picked]}, err
}

func (t efGame) giveBijection() (pair game.Pair, err error) {
	var failure error
	prompt := "Your bijection? Type the images in B of " + firstNames(t.s[0], universeOf(t.s[0]), game.MaxElements) + "."
	err = t.ask(prompt, func(answer string) error {
		names := strings.Fields(answer)
		if strings.Contains(answer, ",") {
			names = strings.Split(answer, ",")
		}
		var images []structure.Element
		for _, name := range names {
			e, err := elementNamed(t.s[1], strings.TrimSpace(name))
			if err != nil {
				return err
			}
			images = append(images, e)
		}
		pair, failure = t.match.BestPick(images)
		if errors.Is(failure, game.ErrNoBijection) {
			return failure
		}
		return nil
	})
	if err := cmp.Or(err, failure); err != nil {
		return pair, err
	}
	t.printf("Spoiler picks %s and its image %s.\n", t.s[0].Name(pair[0]), t.s[1].Name(pair[1]))
	return pair, nil
}
