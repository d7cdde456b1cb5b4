package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// words splits a name such as SupportRepID or atom1_id into lower-case words, without digits or accents.
func words(name string) []string {
	var split []rune
	runes := slices.DeleteFunc([]rune(norm.NFD.String(name)), func(r rune) bool {
		return r >= 0x300 && unicode.Is(unicode.Mn, r)
	})
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(runes[i-1]) {
			split = append(split, ' ')
		}
		split = append(split, unicode.ToLower(r))
	}
	return strings.FieldsFunc(string(split), func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasWord(name string, among ...string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(among, word) })
}

// idStem returns what a name such as customer_id or idCustomer is the id of.
func idStem(name string) (stem []string, isID bool) {
	all := words(name)
	marks := []string{"id", "uuid", "guid", "pk", "fk", "rowid"}
	switch {
	case len(all) == 0 || all[0] == "has" || all[0] == "is":
		return all, false
	case slices.Contains(marks, all[len(all)-1]):
		return all[:len(all)-1], true
	case slices.Contains(marks, all[0]):
		return all[1:], true
	}
	return all, false
}

func isIDName(name string) bool {
	_, ok := idStem(name)
	return ok
}

// isBareID reports whether a column is called id or the like, and nothing more.
func isBareID(name string) bool {
	stem, ok := idStem(name)
	return ok && len(stem) == 0
}

// isCounterName reports whether a name is one that a key or part of a key often has.
func isCounterName(name string) bool {
	all := words(name)
	if len(all) == 0 || isIDName(name) || strings.HasPrefix(name, "N°") || strings.HasSuffix(name, " #") {
		return true
	}
	last := all[len(all)-1]
	return isCounterWord(last) || last != withoutNumberWord(last)
}

// isCounterOf reports whether a column is named as customer_no is for the table customers.
func isCounterOf(column, table string) bool {
	return isCounterName(column) && NamesTable(column, table)
}

func isCounterWord(word string) bool {
	return slices.Contains([]string{"no", "nr", "num", "number", "nummer", "key", "code", "index", "idx", "row", "seq",
		"line", "unnamed", "name", "sku"}, word)
}

// withoutNumberWord returns kunden for kundennummer and kundennr.
func withoutNumberWord(word string) string {
	return strings.TrimSuffix(strings.TrimSuffix(word, "nummer"), "nr")
}

// singular undoes the regular plurals of English and its neighbours, well enough to match names.
func singular(word string) string {
	switch {
	case word == "people":
		return "person"
	case strings.HasSuffix(word, "ies"):
		return word[:len(word)-3] + "y"
	case strings.HasSuffix(word, "ie"):
		return word[:len(word)-2] + "y"
	}
	word = strings.TrimRight(word, "es")
	if len(word) > 4 && strings.HasSuffix(word, "en") {
		return singular(word[:len(word)-1])
	}
	return word
}

// NamesTable reports whether a column's name ends in a table's, as customer,
// customerid and billing_customer_id do in customers.
func NamesTable(column, table string) bool {
	return slices.Contains(columnStems(column), tableStem(table))
}

// tableStem returns the form in which a table's name is matched.
func tableStem(table string) string { return singular(strings.Join(words(table), "")) }

// columnStems returns the stems of the tables that a column's name ends in.
func columnStems(column string) (stems []string) {
	stem, _ := idStem(column)
	last := len(stem) - 1
	if last < 0 {
		return nil
	}
	if short := withoutNumberWord(stem[last]); short != "" && short != stem[last] {
		stem[last] = short
	} else if last > 0 && isCounterWord(stem[last]) && !isIDName(column) && !hasWord(column, "name") {
		stem = stem[:len(stem)-1]
	}
	for i := max(len(stem)-maxNameWords, 0); i < len(stem); i++ {
		joined := strings.Join(stem[i:], "")
		stems = append(stems, singular(joined), singular(strings.TrimSuffix(joined, "id")))
	}
	return slices.DeleteFunc(stems, func(stem string) bool { return stem == "" })
}

// maxNameWords keeps a paragraph in a header from costing the square of its length.
const maxNameWords = 16

// isIDOf reports whether a column is named as the id of a table, with or without a word break.
func isIDOf(column, table string) bool {
	endsInID := strings.HasSuffix(strings.ToLower(column), "id") && !strings.EqualFold(column, table)
	return NamesTable(column, table) && (isIDName(column) || endsInID)
}

// folded returns the form in which the names of two columns are matched.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// The next three accept names that say what part another row plays, but not which table it is in.

func isHierarchyName(name string) bool {
	return hasWord(name, "parent", "manager", "mgr", "boss", "supervisor", "mentor", "reports", "mother", "father",
		"spouse", "referrer", "referred", "previous", "prev", "next", "reply")
}

func isEndpointName(name string) bool {
	stem, _ := idStem(name)
	return len(stem) == 1 &&
		slices.Contains([]string{"source", "target", "src", "dst", "from", "to", "child", "follower", "friend"}, stem[0])
}

func isStaffName(name string) bool {
	return hasWord(name, "rep", "manager", "agent", "clerk", "salesperson", "assignee", "employee", "employees", "staff")
}

// namesFor returns the names by which an option may mean a column.
func namesFor(table, column string) []string {
	return []string{column, table + "." + column, table + "_" + column}
}

// NamesColumn reports whether name is COLUMN, TABLE.COLUMN or TABLE_COLUMN, in any letter case.
func NamesColumn(name, table, column string) bool {
	return slices.ContainsFunc(namesFor(table, column), func(other string) bool { return strings.EqualFold(name, other) })
}

// position reads a column name such as c3, or just 3, as the index 2.
func position(name string) (int, bool) {
	digits := strings.TrimPrefix(strings.ToLower(name), "c")
	n, err := strconv.Atoi(digits)
	return n - 1, err == nil && isDigits(digits) && n > 0
}
