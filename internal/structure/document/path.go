package document

import (
	"slices"
	"strconv"
	"strings"

	"folearn/structure"
)

// family holds the steps of paths that lead from one node to its children.
type family struct {
	steps    map[int]string
	children map[string]int
	mixed    map[string]bool // the tags that occur in more than one namespace
}

func (d *Document) family(parent int) *family {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f := d.families[parent]; f != nil {
		return f
	}
	shape := d.Shape()
	f := &family{map[int]string{}, map[string]int{}, map[string]bool{}}
	seen, namespaces := map[string]int{}, map[string]string{}
	child, _ := shape.Below(parent)
	for ; child < shape.Len(); _, child = shape.Below(child) {
		step, isMember := d.text(Key, child)
		switch {
		case d.kind == XML:
			tag := d.tag(child)
			namespace, _ := d.text(Namespace, child)
			if seen[tag] > 0 && namespaces[tag] != namespace {
				f.mixed[tag] = true
			}
			seen[tag]++
			namespaces[tag] = namespace
			step = tag + "[" + strconv.Itoa(seen[tag]) + "]"
		case isMember:
			step = pointerStep(step)
		default:
			step = strconv.Itoa(len(f.steps))
		}
		f.steps[child], f.children[step] = step, child
	}
	d.families[parent] = f
	return f
}

func (d *Document) text(attribute string, e int) (string, bool) {
	if a := d.s.Attribute(attribute); a != nil {
		if code, ok := a.Code(structure.Element(e)); ok {
			return a.Format(code), true
		}
	}
	return "", false
}

func (d *Document) tag(e int) string {
	if tag, ok := d.text(Tag, e); ok {
		return tag
	}
	return "*" // tags are hidden
}

func pointerStep(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// Find returns the node at a path: /PLAY/ACT[2]/TITLE in XML, where [1] may be
// left out if there is no [2], and in JSON /0/name/common or $[0].name.common.
// A tag may have a prefix, unless only that would tell it from a sibling's.
func (d *Document) Find(path string) (structure.Element, bool) {
	rest, isPath := strings.CutPrefix(path, "/")
	steps := strings.Split(rest, "/")
	if d.kind == JSON && !isPath {
		steps, isPath = jsonPathSteps(path)
	}
	if !isPath || !d.IsTree() {
		return 0, false
	}
	if d.kind == XML {
		if strings.TrimSuffix(withoutPrefix(steps[0]), "[1]") != d.tag(0) {
			return 0, false
		}
		steps = steps[1:]
	}
	node := 0
	for _, step := range steps {
		f := d.family(node)
		if d.kind == XML {
			step = f.fullStep(step)
		}
		child, ok := f.children[step]
		if !ok {
			return 0, false
		}
		node = child
	}
	return structure.Element(node), true
}

func withoutPrefix(step string) string { return step[strings.IndexByte(step, ':')+1:] }

// fullStep writes a step in XML as the family names it, if it means one child.
func (f *family) fullStep(step string) string {
	tag, _, isNumbered := strings.Cut(withoutPrefix(step), "[")
	if !f.mixed[tag] {
		step = withoutPrefix(step)
	}
	if _, isAmbiguous := f.children[step+"[2]"]; !isNumbered && !isAmbiguous {
		step += "[1]"
	}
	return step
}

// jsonPathSteps reads a JSONPath of names and indexes as the steps of a JSON Pointer.
func jsonPathSteps(path string) (steps []string, ok bool) {
	for path, ok = strings.CutPrefix(path, "$"); ok && path != ""; {
		var step string
		switch {
		case path[0] == '.':
			end := 1 + strings.IndexAny(path[1:]+".", ".[")
			step, path = path[1:end], path[end:]
		case strings.HasPrefix(path, "['"), strings.HasPrefix(path, `["`):
			step, path, ok = strings.Cut(path[2:], path[1:2]+"]")
		case path[0] == '[':
			step, path, ok = strings.Cut(path[1:], "]")
		default:
			ok = false
		}
		steps = append(steps, pointerStep(step))
	}
	return steps, ok
}

// Path returns the path that [Document.Find] takes to a node. Of a longer path
// than most steps it returns "..." and the last ones.
func (d *Document) Path(e structure.Element, most int) string {
	var steps []string
	node := int(e)
	for ; node != 0 && len(steps) < most; node = d.Shape().Parent(node) {
		steps = append(steps, d.family(d.Shape().Parent(node)).steps[node])
	}
	switch {
	case node != 0:
		steps = append(steps, "...")
	case d.kind == XML:
		steps = append(steps, d.tag(0), "")
	default:
		steps = append(steps, "")
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// Context shows e to people, on one line: a position as «c» amid the letters
// around it, a whole string by its start, and a node by its path.
func (d *Document) Context(e structure.Element) string {
	const reach, steps = 20, 32
	if d.IsTree() {
		return d.Path(e, steps)
	}
	at := int(e)
	start, end := d.Span(e)
	if d.kind == Strings && at == start {
		return d.letters(at, min(end, at+1+3*reach))
	}
	return d.letters(max(start, at-reach), at) + "«" + d.letters(at, at+1) + "»" + d.letters(at+1, min(end, at+1+reach))
}

func (d *Document) letters(from, to int) string {
	var b strings.Builder
	for e := from; e < to; e++ {
		letter, _ := d.text(Letter, e)
		if letter != "" && !strconv.IsPrint([]rune(letter)[0]) {
			letter = strings.Trim(strconv.Quote(letter), `"`)
		}
		b.WriteString(letter)
	}
	return b.String()
}
