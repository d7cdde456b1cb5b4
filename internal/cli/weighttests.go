package cli

import (
	"folearn/erm/exact"
	"folearn/structure/load"
)

// storeWeightTests computes the tests of fit --exact --logic fowa, for an index to keep.
func storeWeightTests(e *env, d *load.Dataset) error {
	tests, err := exact.WeightTests(e.ctx, d.Structure)
	if err != nil {
		return err
	}
	if err := storeDefinitions(e, d, tests); err != nil {
		return err
	}
	b := d.Structure.Extend()
	b.SetSection(exact.WeightTestsSection, []byte{1})
	d.Structure, err = b.Build()
	return err
}
