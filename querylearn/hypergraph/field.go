package hypergraph

// maxExtension bounds the fields that are not prime, which need tables.
const maxExtension = 729

// A field is GF(order). An element's digits in the prime base are the
// coefficients of a polynomial. Stored designs depend on this numbering.
type field struct {
	order, prime int
	sum, product []uint16 // nil for a prime field
}

// characteristic returns the prime p if q is a supported power of it, else 0.
func characteristic(q int) int {
	if q < 2 {
		return 0
	}
	for p := 2; p*p <= q; p++ {
		if q%p != 0 {
			continue
		}
		rest := q
		for rest%p == 0 {
			rest /= p
		}
		if rest != 1 || q > maxExtension {
			return 0
		}
		return p
	}
	return q
}

// nextOrder returns the order of the smallest field with at least q elements.
func nextOrder(q int) int {
	for characteristic(q) == 0 {
		q++
	}
	return q
}

func newField(q int) field {
	p := characteristic(q)
	f := field{order: q, prime: p}
	if p == q {
		return f
	}
	f.sum, f.product = make([]uint16, q*q), make([]uint16, q*q)
	for a := range q {
		for b := range q {
			for place := 1; place < q; place *= p {
				f.sum[a*q+b] += uint16((a/place + b/place) % p * place)
			}
		}
	}
	powers := f.primitivePowers(p)
	for i, a := range powers {
		for j, b := range powers {
			f.product[a*q+b] = uint16(powers[(i+j)%(q-1)])
		}
	}
	return f
}

// primitivePowers lists 1, x, x², ... for the first rule x^degree = tail under
// which they run through all non-zero elements.
func (f field) primitivePowers(p int) []int {
	top := f.order / p
	for tail := 1; ; tail++ {
		var powers []int
		for a := 1; len(powers) < f.order-1; {
			powers = append(powers, a)
			carry := a / top
			a = a % top * p
			for range carry {
				a = f.add(a, tail)
			}
			if a == 1 {
				if len(powers) == f.order-1 {
					return powers
				}
				break
			}
		}
	}
}

func (f field) add(a, b int) int {
	if f.sum != nil {
		return int(f.sum[a*f.order+b])
	}
	if a+b >= f.order {
		return a + b - f.order
	}
	return a + b
}

func (f field) neg(a int) int {
	if f.sum != nil {
		return f.mul(a, f.prime-1)
	}
	if a == 0 {
		return 0
	}
	return f.order - a
}

func (f field) mul(a, b int) int {
	if f.product != nil {
		return int(f.product[a*f.order+b])
	}
	return a * b % f.order
}

func (f field) pow(a, exponent int) int {
	result := 1
	for range exponent {
		result = f.mul(result, a)
	}
	return result
}
