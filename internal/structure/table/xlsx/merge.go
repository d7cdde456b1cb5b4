package xlsx

import (
	"bytes"
	"slices"
	"strings"

	"folearn/internal/structure/lines"
)

// merge is a range of cells that shows the value of its first.
type merge struct{ top, bottom, left, right int }

// place is the number of a row and the index of a column.
type place struct{ row, column int }

// parseMerge reads a range such as B2:C7.
func parseMerge(reference []byte) merge {
	from, to, _ := bytes.Cut(reference, []byte(":"))
	rowOf := func(cell []byte) int {
		n, _ := lines.Natural(bytes.TrimLeftFunc(cell, func(r rune) bool { return r >= 'A' }))
		return n
	}
	return merge{top: rowOf(from), bottom: rowOf(to), left: columnOf(from), right: columnOf(to)}
}

// fillDown gives the rows the values of the cells that are merged down into them.
func (s *sheet) fillDown() error {
	const entryBytes = 64
	rows := s.rows
	s.filled = map[place]int{}
	for _, m := range s.merges {
		top, found := slices.BinarySearchFunc(rows, m.top, func(r row, number int) int { return r.number - number })
		if !found || m.left < 0 || m.left >= rows[top].width {
			continue
		}
		value, _ := s.cell(rows[top], m.left)
		for i := top + 1; value != "" && i < len(rows) && rows[i].number <= m.bottom; i++ {
			if err := s.spend(uint64(entryBytes + len(value))); err != nil {
				return err
			}
			s.filled[place{rows[i].number, m.left}] = rows[top].start + m.left
		}
	}
	return nil
}

// joinedHeader makes one header of two rows in which Sales spans 2023 and 2024: its names are
// Sales 2023 and Sales 2024. The other columns must have one name. It returns nil for other rows.
func (s *sheet) joinedHeader(rows []row) []string {
	if len(rows) < 2 || rows[1].number != rows[0].number+1 {
		return nil
	}
	upper, lower := s.texts(rows[0]), s.texts(rows[1])
	isSpanned, isDivided := make([]bool, len(upper)), false
	for _, m := range s.merges {
		first, last := m.left-s.left, min(m.right, s.right-1)-s.left
		if m.top != rows[0].number || first < 0 || first >= last || upper[first] == "" {
			continue
		}
		for i := first; i <= last && !isSpanned[i]; i++ {
			upper[i], isSpanned[i] = upper[first], true
			isDivided = isDivided || i > first && lower[i] != ""
		}
	}
	for i, below := range lower {
		switch {
		case !isDivided:
			return nil
		case upper[i] == below || below == "":
		case isSpanned[i] || upper[i] == "":
			upper[i] = strings.TrimSpace(upper[i] + " " + below)
		default:
			return nil
		}
	}
	return upper
}
