package prolog

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// This file says which goals can be run.

// operation is what the prover does for a goal.
type operation uint8

const (
	opCall operation = iota
	opOr
	opNot
	opUnify
	opIdentical // of ground terms
	opDiffer
	opType
	opIs
	opEquation // #=, which computes either side from the other
	opCompare
	opBetween
	opGround // the prover's own: an answer has no variables
)

// builtIn returns the operation of a goal that is built into the prover.
func builtIn(s signature) (operation, bool) {
	switch s.name {
	case "number", "integer", "float", "atom", "atomic", "compound", "var", "nonvar", "ground":
		return opType, s.arity == 1
	case "=":
		return opUnify, s.arity == 2
	case "==":
		return opIdentical, s.arity == 2
	case `\=`, `\==`, "!=", "dif":
		return opDiffer, s.arity == 2
	case "is":
		return opIs, s.arity == 2
	case "#=":
		return opEquation, s.arity == 2
	case "<", ">", "=<", "<=", ">=", "=:=", `=\=`, "#<", "#>", "#=<", "#>=", `#\=`:
		return opCompare, s.arity == 2
	case "between":
		return opBetween, s.arity == 3
	}
	return opCall, false
}

//go:embed library.pl
var libraryText []byte

// library returns the clauses of the library, by predicate.
var library = sync.OnceValue(func() map[signature][]*term {
	clauses := map[signature][]*term{}
	s := &source{lexer: lexer{text: libraryText}, ops: fixedOperators()}
	for more, _ := s.more(); more; more, _ = s.more() {
		t, _, _ := s.clause()
		head, _ := t.headAndBody()
		clauses[head.signature()] = append(clauses[head.signature()], t)
	}
	return clauses
})

// checkBody finds what in a body the prover cannot run. It reports each call of a
// predicate that is not built in, and whether it is negated.
func (r *reader) checkBody(t *term, negated bool, report func(*predicate, bool)) error {
	switch {
	case t.kind != compound || t.name == "":
		return fmt.Errorf("it calls %.40s", t)
	case t.is("!", 0):
		return errors.New("it uses a cut")
	case t.is("true", 0), t.is("fail", 0), t.is("false", 0):
		return nil
	case t.isNegation():
		return r.checkBody(t.args[0], true, report)
	case t.is("forall", 2):
		return r.checkBody(t.desugar(), negated, report)
	case t.is("->", 2) && !r.isTest(t.args[0]):
		return errors.New("the condition of its -> is more than a built-in test")
	case t.is(",", 2), t.is(";", 2), t.is("->", 2):
		if err := r.checkBody(t.args[0], negated, report); err != nil {
			return err
		}
		return r.checkBody(t.args[1], negated, report)
	}
	p := r.predicate(t.name, len(t.args))
	switch op, isBuiltIn := builtIn(t.signature()); {
	case p.defined:
	case isBuiltIn && op == opIs:
		return checkExpressions(t.args[1:])
	case isBuiltIn && (op == opCompare || op == opEquation):
		return checkExpressions(t.args)
	case isBuiltIn || library()[t.signature()] != nil:
		return nil
	case isReserved(t.name):
		return fmt.Errorf("it uses %s, which is not supported", p)
	}
	report(p, negated)
	return nil
}

// isTest reports whether a body has at most one answer, whatever the facts are.
func (r *reader) isTest(t *term) bool {
	if t.is(",", 2) {
		return r.isTest(t.args[0]) && r.isTest(t.args[1])
	}
	op, isBuiltIn := builtIn(t.signature())
	return isBuiltIn && op != opBetween && !r.predicate(t.name, len(t.args)).defined
}

func checkExpressions(terms []*term) error {
	for _, t := range terms {
		if t.kind == number || t.kind == variable {
			continue
		}
		if functions[t.signature()] == nil {
			return fmt.Errorf("it computes %.40s", t)
		}
		if err := checkExpressions(t.args); err != nil {
			return err
		}
	}
	return nil
}

// isReserved reports whether SWI-Prolog or its common libraries define name.
// Any other predicate without clauses is an empty relation.
func isReserved(name string) bool {
	const names = ` abolish abs aggregate aggregate_all append apply arg assert asserta assertz assoc_to_list atom
		atom_chars atom_codes atom_concat atom_length atom_number atom_string atom_to_term atomic atomic_list_concat
		b_getval b_setval bagof between call callable catch char_code char_type clause code_type compare compound
		copy_term current_op current_predicate delete downcase_atom exclude findall flatten float foldl forall foreach
		format freeze functor get_assoc ground halt ignore in include ins integer intersection is is_list keysort
		label labeling last length list_to_assoc list_to_set maplist max_list max_member member memberchk min_list
		min_member msort name nb_getval nb_setval nextto nl nonvar nth nth0 nth1 number number_chars number_codes
		number_string numlist once ord_add_element ord_intersection ord_memberchk ord_subset ord_subtract ord_union
		pairs_keys pairs_keys_values pairs_values partition permutation phrase plus predsort print put_assoc random
		random_between random_member rational read repeat retract retractall reverse same_length select selectchk
		setof sort split_string string string_chars string_code string_codes string_concat string_length
		string_lower string_to_atom string_upper sub_atom sub_string subset subsumes_term subtract succ sum_list
		sumlist tab term_to_atom term_variables throw tnot union upcase_atom var when write writeln writeq `
	isOperator := !isWord(name[0]) && name[0] < utf8.RuneSelf
	return isOperator || slices.Contains(strings.Fields(names), name)
}
