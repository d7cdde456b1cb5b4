package explain

import "folearn/structure"

// DrawBall returns the picture of a neighbourhood, whose centre is the first of
// ball. It shows all that holds of the elements, and leaves out those that find no room.
func DrawBall(s *structure.Structure, title string, ball []structure.Element) *Picture {
	k := &sketch{Picture: Picture{title: title, legend: []string{"the centre", "its neighbourhood"}}, s: s, mentioned: map[string]bool{}}
	for _, a := range s.Attributes() {
		k.mentioned[a.Name()] = true
	}
	k.add(ball[0], inTuple, 1)
	for _, e := range ball[1:] {
		if !k.add(e, inReason, mostExplaining) {
			k.leftOut++
		}
	}
	for i, e := range k.elements {
		k.describe(i, e)
	}
	return &k.Picture
}
