package structure

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"testing"
)

var sink int

// BenchmarkAccess times the learners' hot loop on a structure that fits in the caches.
func BenchmarkAccess(b *testing.B) {
	const n = 1 << 14
	builder, rng := NewBuilder(), rand.New(rand.NewPCG(1, 2))
	for e := range n {
		builder.Attribute("colour", Number).SetInt(builder.Element("v"+strconv.Itoa(e)), rng.Int64N(5))
	}
	for i := range 4 * n {
		builder.Relation("dense", 2).Add(Element(rng.IntN(n)), Element(rng.IntN(n)))
		if i%64 == 0 {
			builder.Relation("sparse", 1).Add(Element(rng.IntN(n)))
		}
	}
	memory := mustBuild(b, builder)
	var index bytes.Buffer
	if err := memory.WriteIndex(&index); err != nil {
		b.Fatal(err)
	}
	mapped, err := readIndex(index.Bytes(), "index", nil, false)
	if err != nil {
		b.Fatal(err)
	}
	for i, s := range []*Structure{memory, memory.Tracked(), mapped.Tracked()} {
		dense, sparse, colour := s.Relation("dense", 2), s.Relation("sparse", 1), s.Attribute("colour")
		run := func(name string, loop func(e Element)) {
			b.Run([]string{"memory", "tracked", "index"}[i]+"/"+name, func(b *testing.B) {
				for i := range b.N {
					loop(Element(i * 40503 % n))
				}
			})
		}
		run("At", func(e Element) { sink += dense.At(1, e).Len() })
		run("Tuple", func(e Element) { sink += int(dense.Tuple(Fact(e))[1]) })
		run("Holds", func(e Element) { count(dense.Holds([]Element{e, e / 2})) })
		run("HoldsSparse", func(e Element) { count(sparse.Holds([]Element{e})) })
		run("Code", func(e Element) { code, _ := colour.Code(e); sink += int(code) })
	}
}

func count(holds bool) {
	if holds {
		sink++
	}
}
