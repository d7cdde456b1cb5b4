package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
)

// helpers holds the predicates that a program defines if it calls them, by their names without "folearn_". They
// use ISO built-ins, or name their module, because a user's relation may take the place of any other.
var helpers = map[string]string{
	"element": `folearn_element(X) :- nonvar(X), !.
folearn_element(X) :- folearn_universe(Elements), folearn_member(X, Elements).`,

	"universe": `folearn_universe(Elements) :-
    findall(X, (folearn_occurs(Y), folearn_within(X, Y)), All), sort(All, Elements).
folearn_within(X, X).
folearn_within(X, Term) :-
    compound(Term), ( Term = [_|_] -> Parts = Term ; Term =.. [_|Parts] ),
    folearn_member(Part, Parts), folearn_within(X, Part).`,

	"number": `folearn_number(N) :- folearn_universe(Elements), length(Elements, Size), folearn_down(Size, N).
folearn_down(N, N).
folearn_down(Most, N) :- Most > 0, Less is Most - 1, folearn_down(Less, N).`,

	"item_of": `folearn_item_of(Item, List) :- item_of(Item, List).
folearn_item_of(Item, List) :- folearn_element(List), folearn_member(Item, List).`,

	"member": `folearn_member(X, [X|_]).
folearn_member(X, [_|Rest]) :- folearn_member(X, Rest).`,

	"count": `folearn_count(Tuple, Goal, Count) :- findall(Tuple, Goal, All), sort(All, Set), length(Set, Count).`,

	"sum": `folearn_sum(Tuple, Weight, Goal, Sum) :-
    findall(Tuple-W, (Goal, W is Weight), All), sort(All, Set), folearn_total(Set, 0, Sum).
folearn_total([], Sum, Sum).
folearn_total([_-W|Rest], Before, Sum) :- After is Before + W, folearn_total(Rest, After, Sum).`,

	"min": `folearn_min(_, Value, Goal, Least) :- findall(V, (Goal, V is Value), All), sort(All, [Least|_]).`,

	"max": `folearn_max(_, Value, Goal, Most) :-
    findall(V, (Goal, V is -Value), All), sort(All, [N|_]), Most is -N.`,

	"mean": `folearn_mean(Tuple, Value, Goal, Mean) :-
    folearn_count(Tuple, Goal, Count), Count > 0, folearn_sum(Tuple, Value, Goal, Sum), Mean is Sum rdiv Count.`,

	"date": `% A date is its number of days since 1970.
folearn_date(Text, Days) :-
    system:split_string(Text, "- :", "", Parts),
    findall(N, (folearn_member(Part, Parts), system:number_string(N, Part)), [Year, Month, Day|Time]),
    ( Time = [Hour, Minute, Second] -> true ; Hour = 0, Minute = 0, Second = 0 ),
    ( Parts = [""|_] -> Signed is -Year ; Signed = Year ),
    system:date_time_stamp(date(Signed, Month, Day, Hour, Minute, 0, 0, -, -), Stamp),
    Days is (round(Stamp) + round(Second * 10^6) rdiv 10^6) rdiv 86400.`,

	"part": `folearn_part(Part, Days, N) :-
    Stamp is floor(Days * 86400), Weekday is (floor(Days) + 3) mod 7 + 1,
    system:stamp_date_time(Stamp, date(Year, Month, _, Hour, _, _, _, _, _), 'UTC'),
    folearn_member(Part-N, [year-Year, month-Month, weekday-Weekday, hour-Hour]).`,

	"has_word": `% A word is a list of letters, each in all its cases.
folearn_has_word(Text, Word) :- atom_codes(Text, Codes), once(folearn_word([32|Codes], Word)).
folearn_word([Before|Codes], Word) :- \+ folearn_letter(Before), folearn_spells(Word, Codes).
folearn_word([_|Codes], Word) :- folearn_word(Codes, Word).
folearn_spells([], Codes) :- \+ (Codes = [After|_], folearn_letter(After)).
folearn_spells([Letter|Word], [C|Codes]) :-
    atom_codes(Letter, Cases), folearn_member(C, Cases), folearn_spells(Word, Codes).`,

	"quorum": `% Goal holds for enough of the tuples that satisfy Guard.
folearn_quorum(Enough, Tuple, Guard, Goal) :-
    findall(Tuple-Goal, Guard, All), sort(All, Goals), length(Goals, Count),
    ( Enough = at_least(N) -> Spare is Count - N ; Enough = all_but(Spare) ),
    Spare >= 0, folearn_all_but(Spare, Goals).
:- table folearn_all_but/2.
folearn_all_but(_, []).
folearn_all_but(Spare, [_-Goal|Goals]) :-
    ( call(Goal), Left = Spare ; Spare > 0, Left is Spare - 1 ), folearn_all_but(Left, Goals).`,

	"exact": `% A float stands for the shortest decimal that reads as it.
folearn_exact(Number, Exact) :- ( float(Number) -> folearn_decimal(Number, 1, Exact) ; Exact = Number ).
folearn_decimal(Float, Scale, Exact) :-
    Guess is round(rational(Float) * Scale) rdiv Scale,
    ( float(Guess) =:= Float -> Exact = Guess ; Finer is Scale * 10, folearn_decimal(Float, Finer, Exact) ).`,

	"mod": `folearn_mod(A, B, Rest) :- B =\= 0, Rest is A - B * floor(A rdiv B).`,
}

// use returns a call of a helper, and notes that the program needs it and the helpers that it calls.
func (p *program) use(helper string, args ...string) string {
	if !p.helpers[helper] {
		p.helpers[helper] = true
		for other := range helpers {
			if strings.Contains(helpers[helper], "folearn_"+other+"(") {
				p.use(other)
			}
		}
	}
	return call("folearn_"+helper, args)
}

func (p *program) helperClauses() string {
	var text strings.Builder
	for _, helper := range slices.Sorted(maps.Keys(p.helpers)) {
		text.WriteString("\n" + helpers[helper] + "\n")
		switch helper {
		case "universe":
			text.WriteString(p.occurrences())
		case "has_word":
			text.WriteString(letterClause())
		}
	}
	return text.String()
}

// letterClause defines folearn_letter, which holds of the characters that words consist of.
func letterClause() string {
	blocks := lists.Map(logic.WordCharacters.R16, func(r unicode.Range16) string { return fmt.Sprint(r.Lo, "-", r.Hi) })
	return "folearn_letter(C) :- folearn_member(Low-High, [" + strings.Join(blocks, ", ") + "]), Low =< C, C =< High.\n"
}

// occurrences defines folearn_occurs, which finds each element at least once.
func (p *program) occurrences() string {
	if p.Vocabulary == nil {
		abort.Errorf("the formula ranges over all elements, so Prolog needs to know all relations: give the structure too")
	}
	filler := "element" // as package prolog writes an element that is in no fact
	for p.symbols[signature{name: filler, arity: 1}].Name != "" {
		filler += "_"
	}
	var text strings.Builder
	for _, symbol := range append(slices.Clone(p.Vocabulary), Symbol{Name: filler, Arity: 1}) {
		isWeight := symbol.Kind != "" && symbol.Arity > 1 // its elements are those of a relation
		if symbol.IsOwnName || symbol.Arity == 0 || isWeight {
			continue
		}
		args := make([]string, symbol.Arity)
		for i := range args {
			args[i] = "A" + strconv.Itoa(i+1)
		}
		elements := strings.Join(args, ", ")
		if symbol.Kind != "" {
			args = append(args, "_")
		}
		if !isReserved(symbol.Name, len(args)) {
			p.called[signature{name: symbol.Name, arity: len(args)}] = true
			fmt.Fprintf(&text, "folearn_occurs(X) :- %s, folearn_member(X, [%s]).\n", call(symbol.Name, args), elements)
		}
	}
	return text.String()
}

// declarations make the user's predicates exist if they have no facts, and keep
// a name such as shell from meaning SWI-Prolog's own predicate.
func (p *program) declarations() string {
	var text strings.Builder
	order := func(a, b signature) int { return cmp.Or(cmp.Compare(a.name, b.name), a.arity-b.arity) }
	for _, name := range slices.SortedFunc(maps.Keys(p.called), order) {
		fmt.Fprintf(&text, ":- dynamic(%s/%d).\n", quoted(name.name), name.arity)
	}
	return text.String()
}

// isoBuiltIns are the predicates that SWI-Prolog lets no program redefine, each with its arities.
const isoBuiltIns = `
abolish/1 acyclic_term/1 arg/3 asserta/1 assertz/1 at_end_of_stream/01 atom/1 atom_chars/2 atom_codes/2 atom_concat/3
atom_length/2 atomic/1 bagof/3 callable/1 catch/3 char_code/2 char_conversion/2 clause/2 close/12 compare/3 compound/1
copy_term/2 current_char_conversion/2 current_input/1 current_op/3 current_output/1 current_predicate/1
current_prolog_flag/2 discontiguous/1 dynamic/1 fail/0 false/0 findall/3 float/1 flush_output/01 functor/3 get_byte/12
get_char/12 get_code/12 ground/1 halt/01 initialization/1 integer/1 is/2 keysort/2 length/2 message_queue_create/2
message_queue_destroy/1 message_queue_property/2 multifile/1 mutex_create/2 mutex_destroy/1 mutex_lock/1
mutex_property/2 mutex_trylock/1 mutex_unlock/1 nl/01 nonvar/1 number/1 number_chars/2 number_codes/2 numbervars/3
once/1 op/3 open/34 peek_byte/12 peek_char/12 peek_code/12 phrase/23 predicate_property/2 put_byte/12 put_char/12
put_code/12 read/12 read_term/23 repeat/0 retract/1 retractall/1 set_input/1 set_output/1 set_prolog_flag/2
set_stream_position/2 setof/3 sort/2 stream_property/2 sub_atom/5 subsumes_term/2 term_variables/2 thread_create/3
thread_detach/1 thread_get_message/123 thread_peek_message/12 thread_property/2 thread_self/1 thread_send_message/2
thread_signal/2 throw/1 true/0 unify_with_occurs_check/2 var/1 with_mutex/2 write/12 write_canonical/12 write_term/23
writeq/12`

// isReserved reports whether a goal of that name would run something other than the user's facts.
func isReserved(name string, arity int) bool {
	isOperator := !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if name == "call" || strings.HasPrefix(name, "$") || isOperator {
		return true
	}
	return arity < 10 && strings.Contains(isoArities()[name], strconv.Itoa(arity))
}

var isoArities = sync.OnceValue(func() map[string]string {
	arities := map[string]string{}
	for entry := range strings.FieldsSeq(isoBuiltIns) {
		name, digits, _ := strings.Cut(entry, "/")
		arities[name] = digits
	}
	return arities
})

// isHook reports whether SWI-Prolog would itself call clauses of that name.
func isHook(name string) bool {
	isCallback := strings.HasSuffix(name, "_expansion") || strings.HasSuffix(name, "_hook")
	isInternal := strings.HasPrefix(name, "prolog_") || strings.HasPrefix(name, "folearn_")
	others := []string{"end_of_file", "portray", "exception", "file_search_path", "library_directory", "expand_query"}
	return isCallback || isInternal || slices.Contains(others, name)
}
