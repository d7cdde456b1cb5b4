// Package parquet reads a Parquet file as a table. A field of a nested record
// becomes a column named record_field, and lists and maps are left out.
package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"folearn/internal/files"
	"folearn/internal/structure/table"
	"folearn/structure"
	"folearn/structure/schema"
)

// rowBytes is about what a row costs beside its cells.
const rowBytes = 16

// maxYear is the last that a date can have. Writers use days far beyond it for infinity.
const maxYear = 99_999

// Read adds the content of a Parquet file to db, as a table with the given name.
func Read(db *table.Database, data []byte, name, file string) (err error) {
	defer func() {
		// The library indexes by what a file says, and so may panic on a damaged one.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s: the Parquet file is damaged: %v", file, fault)
		}
	}()
	f, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("%s: not a whole Parquet file: %w", file, err)
	}
	room := files.MaxUnpacked(int64(len(data))) // a run of equal values costs the file nothing
	if f.NumRows() > room/rowBytes {
		return fmt.Errorf("%s: %w", file, files.ErrTooPacked)
	}
	t := &table.Table{Name: name, File: file}
	if index := rangeIndex(f); index != nil {
		t.Columns = append(t.Columns, index)
	}
	var leftOut []string
	for _, leaf := range leaves(f.Root()) {
		c := &table.Column{Name: strings.Join(leaf.Path(), "_")}
		if leaf.MaxRepetitionLevel() > 0 {
			leftOut = append(leftOut, "the list or map "+leaf.Path()[0])
			continue
		}
		if err := readColumn(c, leaf, &room); err != nil {
			return fmt.Errorf("%s: column %s: %w", file, c.Name, err)
		}
		t.Columns = append(t.Columns, c)
		if c.Len() != t.Len() {
			return fmt.Errorf("%s: column %s has %d rows, and %s has %d", file, c.Name, c.Len(), t.Columns[0].Name, t.Len())
		}
	}
	if len(t.Columns) == 0 {
		return fmt.Errorf("%s: the file has no column of single values", file)
	}
	t.NameColumns()
	db.Tables = append(db.Tables, t)
	db.LeaveOut(file, slices.Compact(leftOut))
	return nil
}

// rangeIndex returns the named index of a data frame, if pandas has stored only its range.
func rangeIndex(f *parquet.File) *table.Column {
	var frame struct {
		Index []struct {
			Kind, Name  string
			Start, Step int64
		} `json:"index_columns"`
	}
	text, _ := f.Lookup("pandas")
	if json.Unmarshal([]byte(text), &frame) != nil || len(frame.Index) != 1 || frame.Index[0].Name == "" {
		return nil
	}
	index := frame.Index[0]
	c := &table.Column{Name: index.Name, Kind: schema.Number, Storage: schema.AsDecimal}
	for row := range f.NumRows() {
		c.Add(strconv.FormatInt(index.Start+row*index.Step, 10))
	}
	return c
}

func leaves(c *parquet.Column) (all []*parquet.Column) {
	for _, child := range c.Columns() {
		if child.Leaf() {
			all = append(all, child)
		} else {
			all = append(all, leaves(child)...)
		}
	}
	return all
}

// readColumn takes the size of each value from room.
func readColumn(c *table.Column, leaf *parquet.Column, room *int64) error {
	add, pages := adder(c, leaf.Type()), leaf.Pages()
	defer pages.Close()
	if strings.HasPrefix(c.Name, "__index_level_") { // a data frame's row labels
		c.Kind = schema.ID
	}
	write := parquet.ValueWriterFunc(func(values []parquet.Value) (int, error) {
		for i, v := range values {
			if v.IsNull() {
				c.AddNull()
			} else {
				add(v)
			}
			cell, _ := c.Cell(c.Len() - 1)
			*room -= int64(1 + len(cell))
			if *room < 0 {
				return i, files.ErrTooPacked
			}
		}
		return len(values), nil
	})
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := parquet.CopyValues(write, page.Values()); err != nil {
			return err
		}
		parquet.Release(page)
	}
}

// adder sets the kind of c, and returns the function that adds a value to it.
func adder(c *table.Column, t parquet.Type) func(parquet.Value) {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	c.Kind, c.Storage = schema.Number, schema.AsDecimal
	if instant := timeReader(t.Kind(), logical); instant != nil {
		c.Kind, c.Storage = schema.Date, schema.AsDate
		return func(v parquet.Value) {
			if t := instant(v); -maxYear <= t.Year() && t.Year() <= maxYear && !isInfinite(v) {
				c.Add(structure.FormatDate(t.UnixMicro()))
			} else {
				c.Add("infinity")
			}
		}
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		c.Storage = schema.AsFloat
		return func(v parquet.Value) { c.AddFloat(days(v.ByteArray()), 64) }
	}
	switch logical := logical.(type) {
	case *format.Float16Type:
		c.Storage = schema.AsFloat32
		return func(v parquet.Value) { c.AddFloat(halfFloat(binary.LittleEndian.Uint16(v.ByteArray())), 32) }
	case *format.TimeType:
		c.Kind, c.Storage = schema.Text, schema.AsOther
		since := timeIn(logical.Unit)
		return func(v parquet.Value) { c.Add(since(v).Format("15:04:05.999999999")) }
	case *format.DecimalType:
		return func(v parquet.Value) { c.Add(apd.NewWithBigInt(unscaled(v), -logical.Scale).String()) }
	case *format.UUIDType:
		c.Kind = schema.ID
		return func(v parquet.Value) { c.Add(uuid.UUID(v.ByteArray()).String()) }
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return func(v parquet.Value) { c.Add(strconv.FormatUint(uint64(v.Uint32()), 10)) }
		} else if !logical.IsSigned {
			return func(v parquet.Value) { c.Add(strconv.FormatUint(v.Uint64(), 10)) }
		}
	}
	return plainAdder(c, t.Kind())
}

func plainAdder(c *table.Column, kind parquet.Kind) func(parquet.Value) {
	switch kind {
	case parquet.Boolean:
		c.Kind, c.Storage = schema.Text, schema.AsBoolean
		return func(v parquet.Value) { c.Add(strconv.FormatBool(v.Boolean())) }
	case parquet.Int32, parquet.Int64:
		var buf [20]byte
		return func(v parquet.Value) { c.AddBytes(strconv.AppendInt(buf[:0], integer(v), 10)) }
	case parquet.Float:
		c.Storage = schema.AsFloat32
		return func(v parquet.Value) { c.AddFloat(float64(v.Float()), 32) }
	case parquet.Double:
		c.Storage = schema.AsFloat
		return func(v parquet.Value) { c.AddFloat(v.Double(), 64) }
	}
	c.Kind, c.Storage = "", schema.AsText // the texts may be ISO dates
	return func(v parquet.Value) {
		if utf8.Valid(v.ByteArray()) {
			c.AddBytes(v.ByteArray())
		} else {
			c.Kind = schema.ID
			c.Add(hex.EncodeToString(v.ByteArray()))
		}
	}
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// timeReader returns the function that reads a date or timestamp, or nil for other types.
func timeReader(kind parquet.Kind, logical format.LogicalTypeValue) func(parquet.Value) time.Time {
	const secondsPerDay, julianDayOf1970 = 86400, 2440588
	if kind == parquet.Int96 {
		return func(v parquet.Value) time.Time {
			parts := v.Int96()
			return time.Unix((int64(parts[2])-julianDayOf1970)*secondsPerDay, int64(parts[1])<<32|int64(parts[0]))
		}
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(v parquet.Value) time.Time { return time.Unix(integer(v)*secondsPerDay, 0) }
	case *format.TimestampType:
		return timeIn(logical.Unit)
	}
	return nil
}

// timeIn returns the function that reads a count of units since 1970.
func timeIn(unit format.TimeUnit) func(parquet.Value) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return func(v parquet.Value) time.Time { return time.UnixMilli(integer(v)).UTC() }
	case *format.MicroSeconds:
		return func(v parquet.Value) time.Time { return time.UnixMicro(integer(v)).UTC() }
	}
	return func(v parquet.Value) time.Time { return time.Unix(0, integer(v)).UTC() }
}

// isInfinite reports whether a timestamp is DuckDB's infinity, which in nanoseconds would pass for the year 2262.
func isInfinite(v parquet.Value) bool {
	return v.Kind() == parquet.Int64 && (v.Int64() == math.MaxInt64 || v.Int64() <= -math.MaxInt64)
}

// days returns the length of an interval of months, days and milliseconds. A month
// has 30 days, as it does where databases compare intervals.
func days(interval []byte) float64 {
	part := func(i int) float64 { return float64(binary.LittleEndian.Uint32(interval[4*i:])) }
	return 30*part(0) + part(1) + part(2)/float64(24*time.Hour/time.Millisecond)
}

// halfFloat reads IEEE 754's binary16: a sign, five bits of exponent and ten of fraction.
func halfFloat(bits uint16) float64 {
	exponent, fraction, sign := int(bits>>10&31), float64(bits&1023), 1-2*float64(bits>>15)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN() // or an infinity, which is missing too
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

// unscaled returns a decimal's digits, which an array holds in two's complement.
func unscaled(v parquet.Value) *apd.BigInt {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return apd.NewBigInt(integer(v))
	}
	digits := v.ByteArray()
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return new(apd.BigInt).SetMathBigInt(n)
}
