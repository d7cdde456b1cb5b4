package logic

import (
	"slices"
	"strings"
	"unicode"

	"folearn/internal/lists"
)

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// words joins the pieces that are not empty.
func words(pieces ...string) string {
	return strings.Join(lists.Filter(pieces, func(piece string) bool { return piece != "" }), " ")
}

func list(items []string, word string) string {
	if len(items) <= 2 {
		return strings.Join(items, " "+word+" ")
	}
	return strings.Join(items[:len(items)-1], ", ") + ", " + word + " " + items[len(items)-1]
}

// InWords spells a name such as SupportRep or support_rep as "support rep". A word in capitals stays so.
func InWords(name string) string {
	var spaced []rune
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced = append(spaced, ' ')
		}
		last = r
		if r == '_' || !unicode.IsPrint(r) {
			r = ' '
		}
		spaced = append(spaced, r)
	}
	all := lists.Map(strings.Fields(string(spaced)), func(word string) string {
		return either(word == strings.ToUpper(word), word, strings.ToLower(word))
	})
	return either(len(all) == 0, Text(name).String(), words(all...))
}

func endsIn(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// Singular undoes the regular plurals of English.
func Singular(noun string) string {
	switch {
	case endsIn(noun, "people"):
		return strings.TrimSuffix(noun, "people") + "person"
	case len(noun) < 4 || endsIn(noun, "ss", "us", "is", "series", "species", "news", "trans", "diabetes"):
		return noun
	case endsIn(noun, "ies") && !endsIn(noun, "movies", "cookies") && len(noun) > 4:
		return strings.TrimSuffix(noun, "ies") + "y"
	case endsIn(noun, "sses", "shes", "ches", "xes", "statuses", "buses"):
		return strings.TrimSuffix(noun, "es")
	}
	return strings.TrimSuffix(noun, "s")
}

func plural(noun string) string {
	switch {
	case endsIn(noun, "person"):
		return strings.TrimSuffix(noun, "person") + "people"
	case endsIn(noun, "ss", "us", "sh", "ch", "x"):
		return noun + "es"
	case endsIn(noun, "s"):
		return noun
	case endsIn(noun, "y") && !endsIn(noun, "ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}

func pluralVerb(verb string) string {
	if irregular, ok := map[string]string{"is": "are", "has": "have", "does": "do", "goes": "go"}[verb]; ok {
		return irregular
	}
	return Singular(verb)
}

func withArticle(noun string) string {
	hasVowel := noun != "" && strings.Contains("aeiou", noun[:1])
	soundsLikeYou := strings.HasPrefix(noun, "us") || strings.HasPrefix(noun, "uni") || strings.HasPrefix(noun, "eu")
	return either(hasVowel && !soundsLikeYou, "an ", "a ") + noun
}

// isVerb guesses whether a word is a verb in the third person, such as "likes".
func isVerb(word string) bool { return Singular(word) != word && endsIn(word, "s") }

func isParticiple(word string) bool {
	return endsIn(word, "ed", "held", "paid", "sent", "sold", "seen", "born", "due")
}

func isPreposition(word string) bool {
	return slices.Contains([]string{"of", "to", "in", "on", "by", "with", "from", "at", "for", "than"}, word)
}

// isPerson guesses whether a noun takes "they".
func isPerson(noun string) bool {
	return endsIn(" "+noun, " actor", " applicant", " artist", " author", " borrower", " buyer", " child", " client",
		" customer", " donor", " driver", " employee", " guest", " member", " passenger", " patient", " person",
		" player", " seller", " student", " subscriber", " teacher", " user", " visitor", " voter")
}
