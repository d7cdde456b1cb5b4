package expr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"folearn/internal/lists"
)

// Style says how a tree is printed. The zero Style gives text that [Parse] reads back.
type Style struct {
	MiniZinc bool
	// Rename, if set, spells a Name, whose printed indices it receives.
	Rename func(e *Expr, indices []string) string
	// Functions gives some functions other names.
	Functions map[string]string
}

// String prints e in the zero Style.
func (e *Expr) String() string { return Style{}.Print(e) }

// Print returns e as text.
func (s Style) Print(e *Expr) string { return s.print(e, 0) }

func (s Style) symbol(op Op) string {
	if s.MiniZinc {
		if symbol := [AllDifferent]string{Div: "div", Mod: "mod", And: `/\`, Or: `\/`}[op]; symbol != "" {
			return symbol
		}
	}
	return [...]string{Add: "+", Sub: "-", Mul: "*", Div: "/", Mod: "%", Eq: "=", Ne: "!=", Lt: "<", Le: "<=",
		Gt: ">", Ge: ">=", And: "&", Or: "|", Implies: "->", Iff: "<->"}[op]
}

// print brackets e if it binds more loosely than level.
func (s Style) print(e *Expr, level int) string {
	text, own := s.node(e)
	if own < level {
		return "(" + text + ")"
	}
	return text
}

func (s Style) each(args []*Expr, level int) []string {
	return lists.Map(args, func(arg *Expr) string { return s.print(arg, level) })
}

func (s Style) node(e *Expr) (text string, level int) {
	switch e.Op {
	case Const:
		if e.Name != "" {
			return e.Name, levelAtom
		}
		return strconv.Itoa(e.Value), levelAtom
	case Var:
		return "v" + strconv.Itoa(e.Value), levelAtom
	case Name:
		return s.name(e), levelAtom
	case List:
		return "[" + strings.Join(s.each(e.Args, levelAnd), ", ") + "]", levelAtom
	case Comprehension:
		return "[" + s.print(e.Args[0], levelAnd) + " | " + s.loops(e.Loops) + "]", levelAtom
	case Call:
		return s.call(e.Name, e.Args), levelAtom
	case Abs, Min, Max, Element, AllDifferent:
		name := [...]string{Abs: "abs", Min: "min", Max: "max", Element: "element", AllDifferent: "alldifferent"}[e.Op]
		if e.Op == Abs {
			return s.call(name, e.Args), levelAtom
		}
		return s.call(name, []*Expr{New(List, e.Args...)}), levelAtom
	case Neg:
		return "-" + s.print(e.Args[0], levelAtom), levelMul
	case Not:
		if s.MiniZinc {
			return "not " + s.print(e.Args[0], levelAtom), levelNot
		}
		return "!" + s.print(e.Args[0], levelAtom), levelNot
	}
	_, level = infix(Style{}.symbol(e.Op))
	texts := s.each(e.Args[1:], level+1)
	first := level
	if level == levelCompare || level <= levelImplies {
		first++
	}
	return strings.Join(slices.Insert(texts, 0, s.print(e.Args[0], first)), " "+s.symbol(e.Op)+" "), level
}

func (s Style) name(e *Expr) string {
	if s.Rename == nil {
		return e.Text
	}
	return s.Rename(e, s.each(e.Args, 0))
}

func (s Style) call(name string, args []*Expr) string {
	isQuantifier := name == "forall" || name == "exists" || name == "sum"
	if list := args[0]; isQuantifier && len(args) == 1 && list.Op == Comprehension {
		return name + "(" + s.loops(list.Loops) + ")(" + s.Print(list.Args[0]) + ")"
	}
	texts := s.each(args, 0)
	for i, arg := range args {
		if s.MiniZinc && arg.Op == Name && takesList(name, i) {
			texts[i] = "array1d(" + texts[i] + ")" // lists count from 1, whatever the array's indices
		}
	}
	if s.MiniZinc && name == "sqrt" {
		return "floor(sqrt(" + texts[0] + "))"
	}
	return cmp.Or(s.Functions[name], name) + "(" + strings.Join(texts, ", ") + ")"
}

// takesList reports whether a global constraint takes a list as its argument number i.
func takesList(name string, i int) bool {
	g := globals()[name]
	return name == "alldifferent" || i < len(g.Parameters) && g.isList(i)
}

func (s Style) loops(loops []Loop) string {
	return strings.Join(lists.Map(loops, func(loop Loop) string {
		index := s.name(&Expr{Op: Name, Name: loop.Name, Text: loop.Name})
		text := index + " in " + s.bound(loop.Low) + ".." + s.bound(loop.High)
		if loop.Where != nil {
			text += " where " + s.Print(loop.Where)
		}
		return text
	}), ", ")
}

// bound prints an end of a range, without spaces.
func (s Style) bound(e *Expr) string {
	if s.MiniZinc {
		return s.print(e, levelAdd)
	}
	return strings.NewReplacer(" + ", "+", " - ", "-", " * ", "*", " / ", "/").Replace(s.print(e, levelAdd))
}
