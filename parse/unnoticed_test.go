package parse_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
)

// A spoiled dump must give what the clean one gives, or say that it does not.
func expectRightOrPartial(t *testing.T, how, spoiled, want string) {
	t.Helper()
	incident := read(t, spoiled)
	// Nothing shows whether a break in free text, such as a label, has dropped a space.
	same := func(a, b string) bool { return strings.ReplaceAll(a, " ", "") == strings.ReplaceAll(b, " ", "") }
	if got := outline(incident); incident.Inputs[0].Status == graph.OK && !same(got, want) {
		t.Errorf("%s is misread unnoticed: %s", how, firstDifference(got, want))
	}
}

// someTasks returns a few neighbouring entries of a dump, as a person would pick for a mail.
func someTasks(l *logger, dump string) string {
	entries := strings.SplitAfter(dump, "\n\n")
	from := l.IntN(len(entries))
	return strings.Join(entries[from:min(from+1+l.IntN(2), len(entries))], "")
}

func TestBrokenLinesAreJoinedOrNoticed(t *testing.T) {
	dumps := textDumps(t)
	for i, name := range slices.Sorted(maps.Keys(dumps)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for round := range 6 * *rounds {
				l := newLogger(uint64(i*1000 + round))
				clean := someTasks(l, dumps[name])
				if len(clean) > 20_000 {
					return
				}
				width := 60 + l.IntN(60)
				how, broken := "mailed", mailed(clean, width)
				if round%3 == 2 {
					how, broken = "hard-wrapped", hardWrapped(clean, width, l.IntN(2) == 0)
				}
				if round%2 == 1 {
					how, broken = how+" and quoted", quoted(l, broken)
				}
				if want := read(t, clean); want.Inputs[0].Status == graph.OK {
					expectRightOrPartial(t, how+":\n"+broken, broken, outline(want))
				}
			}
		})
	}
}

func TestRowsThatWereThenQuotedOrLoggedAreJoined(t *testing.T) {
	dumps := textDumps(t)
	for i, name := range slices.Sorted(maps.Keys(dumps)) {
		dump := strings.TrimSuffix(dumps[name], "\n") + "\n"
		// A wrapping is learnt from whole lines, and a job tree or a JSON dump may have too few left.
		if strings.Count(dump, "\n") > 10 && dump[0] != '{' && !strings.Contains(dump, "continuation is") && len(dump) < 50_000**rounds {
			l, wrap := newLogger(uint64(i)), []func(*logger, string) string{quoted, inJSONLines, inCRI}[i%3]
			if got, want := outline(read(t, wrap(l, hardWrapped(dump, 64+l.IntN(16), false)))), outline(read(t, dump)); got != want {
				t.Errorf("%s: %s", name, firstDifference(got, want))
			}
		}
	}
}

func quoted(_ *logger, text string) string {
	return eachLine(text, func(line string) string { return "> " + line })
}

// inTurns mixes two texts as two processes do that share a pipe, in runs of up to the given number of lines.
func inTurns(l *logger, a, b string, run int) string {
	var log strings.Builder
	writers := [2][]string{slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b))}
	for turn := 0; len(writers[0])+len(writers[1]) > 0; turn = 1 - turn {
		n := min(1+l.IntN(run), len(writers[turn]))
		log.WriteString(strings.Join(writers[turn][:n], ""))
		writers[turn] = writers[turn][n:]
	}
	return log.String()
}

func TestTwoProcessesInOneLogAreNoticed(t *testing.T) {
	dumps := textDumps(t)
	last := map[string]string{} // by format
	for i, name := range slices.Sorted(maps.Keys(dumps)) {
		dump := strings.TrimSuffix(dumps[name], "\n") + "\n"
		format := read(t, dump).Inputs[0].Format
		other, lines := last[format], min(strings.Count(last[format], "\n"), strings.Count(dump, "\n"))
		if last[format] = dump; lines < 30 || len(other)+len(dump) > 300_000 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := outline(read(t, other+dump))
			runs := []int{3, lines / 3}
			if format == "coroutines" { // Two that take only a few turns can look like two sound dumps.
				runs[1] = min(runs[1], 8)
			}
			for round := range 2 * *rounds {
				l := newLogger(uint64(i*1000 + round))
				expectRightOrPartial(t, format+" in turns", inTurns(l, other, dump, runs[round%2]), want)
			}
		})
	}
}
