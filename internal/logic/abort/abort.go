// Package abort ends a deep recursion over a formula with an error. It does so by a
// panic, which each exported function of the calling package must [Catch].
package abort

import "fmt"

type failure struct{ err error }

// If aborts with err, unless that is nil.
func If(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must returns v, or aborts with err.
func Must[T any](v T, err error) T {
	If(err)
	return v
}

// Errorf aborts with a new error.
func Errorf(format string, args ...any) { If(fmt.Errorf(format, args...)) }

// Catch stores the error of an abort in err. It must be deferred.
func Catch(err *error) {
	if caught := recover(); caught != nil {
		f, ok := caught.(failure)
		if !ok {
			panic(caught)
		}
		*err = f.err
	}
}
