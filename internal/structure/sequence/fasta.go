package sequence

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"folearn/internal/option"
)

// ReadFASTA reads sequences, in capital letters and without blanks or line
// ends. One record is one string, and more are many strings, named by the first
// word of their headers. If target is not empty, a word target=value in a
// header is that record's label. It takes data over. Errors begin with name.
func ReadFASTA(data []byte, name, target string) (*Set, error) {
	if err := checkText(data, name); err != nil {
		return nil, err
	}
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	set, letters, number := &Set{}, data[:0], 0
	var starts []int
	var notes []string
	for line := range bytes.Lines(data) {
		number++
		line = bytes.TrimSpace(line)
		switch {
		case len(line) == 0 || line[0] == ';':
		case line[0] == '>':
			set.addHeader(string(line[1:]), target, number)
			starts = append(starts, len(letters))
		case starts == nil:
			return nil, option.Errorf("%s:%d: a FASTA file starts with a line such as >name; "+
				"for plain text use {As string}", name, number)
		default:
			for _, c := range line {
				switch {
				case 'A' <= c && c <= 'Z', c == '*', c == '-', c == '.':
					letters = append(letters, c)
				case 'a' <= c && c <= 'z':
					letters = append(letters, c-'a'+'A')
					if notes == nil {
						notes = []string{"small letters are read as capitals"}
					}
				case c != ' ' && c != '\t':
					return nil, fmt.Errorf("%s:%d: %q is not a letter of a sequence", name, number, []byte{c})
				}
			}
		}
	}
	if len(starts) == 1 && target == "" {
		return single(letters, name, notes)
	}
	texts := make([]string, len(starts))
	starts = append(starts, len(letters))
	for i := range texts {
		texts[i] = string(letters[starts[i]:starts[i+1]])
	}
	return set.many(texts, name, notes)
}

func (set *Set) addHeader(header, target string, line int) {
	words := append(strings.Fields(header), "")
	label := ""
	i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, target+"=") })
	if i >= 0 && target != "" {
		label = words[i][len(target)+1:]
	}
	set.Names = append(set.Names, words[0])
	set.Labels = append(set.Labels, label)
	set.Lines = append(set.Lines, line)
}
