package eval

import (
	"math/big"
	"slices"

	"folearn/internal/lists"
	"folearn/internal/logic/abort"
	"folearn/logic"
)

var builtinPredicates = [...]struct {
	signature
	holds func(n []*big.Int) bool
}{
	{signature{"prime", 1}, isPrime},
	{signature{"even", 1}, func(n []*big.Int) bool { return n[0].Bit(0) == 0 }},
	{signature{"odd", 1}, func(n []*big.Int) bool { return n[0].Bit(0) == 1 }},
	{signature{"square", 1}, func(n []*big.Int) bool {
		root := new(big.Int).Abs(n[0])
		return root.Mul(root.Sqrt(root), root).Cmp(n[0]) == 0
	}},
	{signature{"divides", 2}, func(n []*big.Int) bool {
		return n[1].Sign() == 0 || n[0].Sign() != 0 && new(big.Int).Rem(n[1], n[0]).Sign() == 0
	}},
}

func isPrime(n []*big.Int) bool {
	if n[0].BitLen() > 4*logic.MaxDigits { // the test takes cubic time, and cannot be interrupted
		abort.Errorf("prime takes numbers of up to %d digits", logic.MaxDigits)
	}
	return n[0].ProbablyPrime(0)
}

func (s *settings) predicate(name signature) (predicate, bool) {
	if p, ok := s.predicates[name]; ok {
		return p, true
	}
	for _, builtin := range builtinPredicates {
		if builtin.signature == name {
			return predicate{holds: func(args []value) bool {
				whole := lists.Map(args, value.whole)
				return !slices.Contains(whole, nil) && builtin.holds(whole)
			}}, true
		}
	}
	return predicate{}, false
}
