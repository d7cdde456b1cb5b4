package structure

import (
	"encoding/json"
	"fmt"
	"strings"
)

const sourcesSection = "sources"

// SetSources records the relations from which each derived one was computed.
// Relations are given as "name/arity".
func (b *Builder) SetSources(sources map[string][]string) {
	data, _ := json.Marshal(sources) // a map of strings always encodes
	b.SetSection(sourcesSection, data)
}

// BuiltOn lists the relations of s, as "name/arity", that were derived in any
// number of steps from one with the given name. A learner of that relation must
// not see them.
func (s *Structure) BuiltOn(name string) ([]string, error) {
	data := s.Section(sourcesSection)
	if data == nil {
		return nil, nil
	}
	var sources map[string][]string
	if err := json.Unmarshal(data, &sources); err != nil {
		return nil, fmt.Errorf("the list of derived relations is malformed: %w", err)
	}
	users := map[string][]string{}
	var reached []string
	for derived, used := range sources {
		for _, source := range used {
			users[source] = append(users[source], derived)
			if source[:max(0, strings.LastIndexByte(source, '/'))] == name {
				reached = append(reached, derived)
			}
		}
	}
	built := map[string]bool{}
	for ; len(reached) > 0; reached = reached[1:] {
		if next := reached[0]; !built[next] {
			built[next], reached = true, append(reached, users[next]...)
		}
	}
	var list []string
	for _, r := range s.Relations() {
		if key := r.nameAndArity(); built[key] && r.Name() != name {
			list = append(list, key)
		}
	}
	return list, nil
}
