package load

import (
	"encoding/binary"
	"encoding/json"
	"io"
)

// storedExamples is the part of Examples that an index keeps as JSON. The
// names, labels and lines follow it in binary, which reads far faster.
type storedExamples struct {
	Relation      string   `json:"relation"`
	Columns       []string `json:"columns"`
	Arity         int      `json:"arity"`
	Count         int      `json:"count"`
	HasLines      bool     `json:"has_lines"`
	Path          string   `json:"path"`
	NegativesPath string   `json:"negatives_path"`
	Prolog        bool     `json:"prolog"`
}

func encodeExamples(x *Examples) []byte {
	if x == nil {
		return nil
	}
	stored, _ := json.Marshal(storedExamples{
		x.Relation, x.Columns, x.Arity, x.Len(), x.Lines != nil, x.Path, x.NegativesPath, x.Prolog,
	})
	parts, size := [][]string{{string(stored)}, x.Names, x.Labels}, 4*len(x.Lines)
	for _, texts := range parts {
		for _, text := range texts {
			size += 1 + len(text) + len(text)/128
		}
	}
	data := make([]byte, 0, size)
	for _, texts := range parts {
		for _, text := range texts {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
	}
	for _, line := range x.Lines {
		data = binary.AppendUvarint(data, uint64(line))
	}
	return data
}

func decodeExamples(data []byte) (*Examples, error) {
	if data == nil {
		return nil, nil
	}
	copied, at, short := string(data), 0, false // the copy outlives the mapping
	number := func() int {
		n, size := binary.Uvarint(data[at:])
		at, short = at+max(size, 0), short || size <= 0
		return int(n & (1<<31 - 1))
	}
	texts := func(n int) []string {
		list := make([]string, n)
		for i := range list {
			length := number()
			end := min(at+length, len(copied))
			list[i], at = copied[at:end], end
		}
		return list
	}
	var stored storedExamples
	if err := json.Unmarshal([]byte(texts(1)[0]), &stored); err != nil {
		return nil, err
	}
	if stored.Count < 0 || stored.Arity < 1 || stored.Count > len(data)/(1+min(stored.Arity, len(data))) {
		return nil, io.ErrUnexpectedEOF
	}
	x := &Examples{
		Relation: stored.Relation, Columns: stored.Columns, Arity: stored.Arity,
		Path: stored.Path, NegativesPath: stored.NegativesPath, Prolog: stored.Prolog,
		Names: texts(stored.Count * stored.Arity), Labels: texts(stored.Count),
	}
	for i := 0; stored.HasLines && i < stored.Count; i++ {
		x.Lines = append(x.Lines, number())
	}
	if short {
		return nil, io.ErrUnexpectedEOF
	}
	return x, nil
}
