// Package protobuf reads Go's profiles in their binary form. It stands apart from package pprof so that a
// program that reads only text needs no protobuf library.
package protobuf

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
	"taskdump/parse/internal/pprof"
)

const (
	// A profile is decoded whole, into many times its size. One of 100,000 distinct stacks is about 5 MB.
	maxProtoBytes  = 64 << 20
	maxProtoFields = 6 << 20

	// The limits on a stack's depth: the default from Go 1.23 on, and the most that can be set.
	defaultLimit = 128
	deepestLimit = 1024
)

// Read reads a goroutine, goroutineleak, block or mutex profile in protobuf form, not
// compressed. A profile of any other type gives no dumps.
func Read(r io.Reader) ([]*graph.Dump, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxProtoBytes+1))
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	found := readFraming(data)
	if len(data) > maxProtoBytes || found.fields > maxProtoFields {
		return unreadable("the profile is larger than the limit of 64 MiB or 6 million fields"), nil
	}
	p, damaged := decode(data, found)
	if p == nil || damaged && (len(p.SampleType) == 0 || p.SampleType[0].Type == "") {
		return unreadable("the profile is cut or damaged, and the names in it are lost"), nil
	}
	dump := convert(p)
	if dump == nil {
		return nil, nil
	}
	if dump.Ended = true; damaged {
		dump.Lose("", "the profile is cut or damaged, and some of the names in it are lost")
		dump.MarkPartial() // A stack without its names counts for none of those in another profile.
	}
	return []*graph.Dump{dump}, nil
}

func unreadable(message string) []*graph.Dump {
	dump := graph.NewDump(pprof.FormatUnknown, graph.Go)
	dump.Lose("", message)
	return []*graph.Dump{dump}
}

// decode returns nil if nothing can be saved. Go writes the strings last, so a profile that is cut
// among them still has all its samples, and can be read once blanks stand in for the rest.
func decode(data []byte, found framing) (p *profile.Profile, damaged bool) {
	p, err := profile.ParseUncompressed(data)
	if damaged = err != nil; damaged && found.strings > 0 {
		blanks := bytes.Repeat([]byte{stringTable<<3 | 2, 0}, 2*found.fields)
		p, err = profile.ParseUncompressed(append(data[:found.sound], blanks...))
	}
	if err != nil || p.CheckValid() != nil {
		return nil, true
	}
	return p, damaged
}

func convert(p *profile.Profile) *graph.Dump {
	column := func(names ...string) int {
		return slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return slices.Contains(names, t.Type) })
	}
	var taken time.Time
	if p.TimeNanos > 0 {
		taken = time.Unix(0, p.TimeNanos).UTC()
	}
	window := time.Duration(max(p.DurationNanos, 0))

	if counts, delays := column("contentions"), column("delay"); counts >= 0 && delays >= 0 {
		dump := graph.NewDump(pprof.FormatBlock, graph.Go)
		samples := readSamples(p, dump.Symbols, counts)
		for i := range samples {
			samples[i].Delay = float64(p.Sample[i].Value[delays])
		}
		if blamesHolders(dump.Symbols, samples) {
			dump.Format = pprof.FormatMutex
		}
		recording := pprof.AddRecording(dump, samples)
		if recording.Window = window; !taken.IsZero() {
			recording.Start = taken.Add(-window) // A delta bears the time of its end.
		}
		return dump
	}

	format, counts := pprof.FormatGoroutine, column("goroutine", "goroutines")
	if counts < 0 {
		if format, counts = pprof.FormatLeak, column("goroutineleak"); counts < 0 {
			return nil
		}
	}
	dump := graph.NewDump(format, graph.Go)
	samples := readSamples(p, dump.Symbols, counts)
	for i := range samples {
		samples[i].Wait = pprof.WaitOfWholeStack(dump.Symbols, samples[i].Stack)
		samples[i].Labels = internLabels(dump.Symbols, p.Sample[i].Label)
	}
	snapshot := pprof.AddSnapshot(dump, samples)
	if snapshot.Time = taken; window > 0 {
		snapshot.Evidence &^= graph.AllGoroutines // A delta lists only the stacks that grew.
	}
	return dump
}

// readSamples returns the stack and the count of each of the profile's samples.
func readSamples(p *profile.Profile, symbols *graph.Symbols, counts int) []pprof.Sample {
	locations := make(map[*profile.Location][]graph.FrameID, len(p.Location))
	for _, location := range p.Location {
		for _, line := range location.Line {
			if f := line.Function; f != nil && f.Name != "" {
				locations[location] = append(locations[location], golang.InternFrame(symbols, f.Name, f.Filename, int(line.Line)))
			}
		}
	}
	samples := make([]pprof.Sample, len(p.Sample))
	var frames []graph.FrameID
	deepest := 0
	for i, s := range p.Sample {
		frames = frames[:0]
		for _, location := range s.Location {
			inlined := locations[location]
			frames = append(frames, inlined[:min(len(inlined), deepestLimit-len(frames))]...)
		}
		samples[i] = pprof.Sample{Stack: symbols.InternStack(frames), Count: s.Value[counts]}
		deepest = max(deepest, len(frames))
	}
	// Nothing marks a stack that reached the limit, but a whole one is shorter by its runtime.goexit.
	if deepest == pprof.ShallowestLimit || deepest == defaultLimit || deepest == deepestLimit {
		for i := range samples {
			samples[i].Truncated = len(symbols.Stack(samples[i].Stack)) == deepest
		}
	}
	return samples
}

// blamesHolders tells a mutex profile from a block profile, which no field does.
func blamesHolders(symbols *graph.Symbols, samples []pprof.Sample) bool {
	unlocks := 0
	for _, s := range samples {
		top := pprof.TopFunction(symbols, s.Stack)
		if strings.Contains(strings.ToLower(top), "unlock") || top == "runtime._LostContendedRuntimeLock" {
			unlocks++
		}
	}
	return unlocks*2 > len(samples)
}

func internLabels(symbols *graph.Symbols, labels map[string][]string) graph.StringID {
	if len(labels) == 0 {
		return 0
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		for _, value := range labels[key] {
			pairs = append(pairs, key+"="+value)
		}
	}
	return symbols.InternString(strings.Join(pairs, ", "))
}
