package jfr

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// The offsets of header fields.
const (
	versionAt    = 4
	sizeAt       = 8
	checkpointAt = 16
	metadataAt   = 24
	rateAt       = 56
	stateAt      = 64
)

func patched(data []byte, at int, value ...byte) []byte {
	data = bytes.Clone(data)
	copy(data[at:], value)
	return data
}

func u64(value uint64) []byte { return binary.BigEndian.AppendUint64(nil, value) }

func TestDamage(t *testing.T) {
	first, next := pins(0, 100).bytes(), pins(chunkLength, 1000).bytes()

	halves := pins(0, 40)
	middle := len(halves.data)
	halves.pin(1, 0, 0, 2)
	halves.flush()
	halves.pin(1, 0, 0, 2)
	flushedTwice := halves.bytes()

	looped := pins(0, 100)
	looped.constant("test.Loop", uints(0))

	for _, test := range []struct {
		name    string
		data    []byte
		pins    int64
		problem string
	}{
		{"unfinished", append(patched(first, stateAt, 3), "not yet flushed"...), 100, "did not finish"},
		{"never flushed", patched(patched(first[:headerSize], stateAt, 1), sizeAt, u64(headerSize)...), 0, "not yet written"},
		{"cut in the header", first[:30], 0, "inside its header"},
		{"cut in the metadata", first[:200], 0, "cut short after 200"},
		{"cut in the events", flushedTwice[:middle+2], 40, "cut short"},
		{"huge", patched(first, sizeAt, u64(1<<60)...), 0, "claims 1152921504606846976 bytes"},
		{"size too large", patched(first, sizeAt, u64(maxChunkSize)...), 100, "cut short"},
		{"old format", patched(first, versionAt, 0, 0, 0, 9), 0, "Oracle JDK"},
		{"no clock", patched(first, rateAt, u64(0)...), 0, "header is corrupt"},
		{"stray bytes", append(bytes.Clone(first), "\n\n"...), 100, "belong to no chunk"},
		{"wrong metadata offset", patched(first, metadataAt, u64(1<<40)...), 100, ""},
		{"wrong checkpoint offset", patched(first, checkpointAt, u64(70)...), 100, ""},
		{"corrupt metadata", patched(first, headerSize+10, 9, 9, 9), 0, "metadata is missing or corrupt"},
		{"corrupt event", patched(flushedTwice, middle, 0), 41, "events are corrupt"},
		{"type that holds itself", looped.bytes(), 100, "stacks and names are corrupt"},
	} {
		t.Run(test.name, func(t *testing.T) {
			for _, after := range [][]byte{nil, next} {
				d, want := readOne(t, test.data, after), test.pins
				if after != nil {
					want += 1000
				}
				equal(t, "pins", d.Events["jdk.VirtualThreadPinned"], want)
				equal(t, "has a recording", len(d.Recordings) == 1, want > 0)
				if got := fmt.Sprint(d.Problems); !strings.Contains(got, test.problem) || (test.problem == "") != (d.Problems == nil) {
					t.Errorf("problems are %s, want %q", got, test.problem)
				}
			}
		})
	}
}

func TestClaimedSizeIsNotAllocated(t *testing.T) {
	for size, limit := range map[uint64]uint64{1 << 60: 1 << 20, maxChunkSize: 2 * trustedSize} {
		data := patched(pins(0, 1).bytes(), sizeAt, u64(size)...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		readOne(t, data)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > limit {
			t.Errorf("a claim of %d bytes allocated %d", size, used)
		}
	}
}

func TestEndlessOverrunsStop(t *testing.T) {
	head := patched(pins(0, 1).bytes(), sizeAt, u64(maxChunkSize)...)[:headerSize]
	chunks, count := newSplitter(bytes.NewReader(bytes.Repeat(head, 10_000))), 0
	for c, more := chunks.next(nil); more; c, more = chunks.next(c.data) {
		count++
	}
	equal(t, "chunks", count, maxOverruns+1)
}

func TestReadErrorComesWithWhatWasRead(t *testing.T) {
	broken := errors.New("disk failed")
	dumps, err := Read(io.MultiReader(iotest.OneByteReader(bytes.NewReader(pins(0, 5).bytes())), iotest.ErrReader(broken)))
	equal(t, "error", err, broken)
	equal(t, "pins", dumps[0].Events["jdk.VirtualThreadPinned"], 5)
}

func TestEveryCutIsReportedAndSparesTheNextChunk(t *testing.T) {
	random, data, next := rand.New(rand.NewPCG(1, 2)), sample(t, "jdk21"), sample(t, "jdk25")
	cuts := []int{len(data) - 1, len(data) - 3, len(data) - 5, len(magic) + 2, headerSize - 1, headerSize}
	for range 40 {
		cuts = append(cuts, 1+random.IntN(len(data)-1))
	}
	for _, cut := range cuts {
		if d := readOne(t, data[:cut]); d.Problems == nil {
			t.Errorf("a cut at %d is not reported", cut)
		}
		dumps := readAll(t, data[:cut], next)
		equal(t, fmt.Sprint("parks after a cut at ", cut), dumps[len(dumps)-1].Events["jdk.ThreadPark"], 15)
	}
}

// Real chunks hold copies of their header, which must not be taken for the next chunk.
func TestKilledJVMWithUnflushedBytes(t *testing.T) {
	whole := sample(t, "jdk21")
	dumps := readAll(t, patched(whole, stateAt, 5), whole[headerSize:], sample(t, "jdk25"))
	equal(t, "dumps", len(dumps), 2)
	equal(t, "events", dumps[0].Events, readOne(t, whole).Events)
	equal(t, "problems", []int{len(dumps[0].Problems), len(dumps[1].Problems)}, []int{1, 0})
}

func TestRandomCorruptionGivesValidDumps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, whole := range [][]byte{sample(t, "jdk25"), everything()} {
		for range 200 {
			data := bytes.Clone(whole)
			for range 1 + random.IntN(8) {
				data[random.IntN(len(data))] = byte(random.Uint32())
			}
			readAll(t, data)
		}
	}
}

// everything is a small recording that reaches most of the reader.
func everything() []byte {
	w := pins(0, 3)
	w.jvm(1)
	w.setting("jdk.VirtualThreadPinned", "threshold", "20 ms")
	w.started(8, "job-8", 0)
	w.ended(8, 2)
	w.read(w.stack("shop/Db.query"), str("db"), "10.0.0.7", 5432)
	w.event("jdk.ThreadDump", 0, str("Full thread dump\n"))
	return slices.Concat(w.bytes(), pins(chunkLength, 1).bytes())
}

func FuzzRead(f *testing.F) {
	f.Add(everything())
	f.Add(pins(0, 1).bytes())
	f.Fuzz(func(t *testing.T, data []byte) { readAll(t, data) })
}
