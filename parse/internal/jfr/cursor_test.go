package jfr

import (
	"math/rand/v2"
	"testing"
)

func TestIntegersOfEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		values := make([]uint64, 1+random.IntN(30))
		fields := make([]field, len(values))
		for i := range values {
			values[i], fields[i] = random.Uint64()>>random.IntN(65), field{encoding: asUint, column: column(i % int(columns))}
		}
		data := uints(values...)
		reader, skipper, rows := cursor{data: data}, cursor{data: data}, cursor{data: data}
		var got, want row
		for i, value := range values {
			equal(t, "value", reader.uint(), value)
			want[fields[i].column] = value
		}
		skipper.skipUints(len(values))
		equal(t, "after skipping", skipper, reader)
		rows.read(fields, &got)
		equal(t, "row", got, want)

		short := cursor{data: data[:len(data)-1]}
		short.read(fields, &got)
		equal(t, "broken by a missing byte", short.broken, true)
	}
}

func TestStrings(t *testing.T) {
	for want, data := range map[string][]byte{
		"":     {emptyString},
		"größ": str("größ"),
		"café": {latin1String, 4, 'c', 'a', 'f', 0xe9},
		"é😀":   uints(utf16String, 3, 0xe9, 0xd83d, 0xde00),
	} {
		reader, skipper := cursor{data: data}, cursor{data: data}
		equal(t, "text", string(reader.string(maxName)), want)
		skipper.skipString()
		equal(t, "after skipping", skipper, cursor{data: data, at: len(data)})
	}
}
