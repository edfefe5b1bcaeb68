package parse_test

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
)

// severalBlocks is long enough for other cores to get some of an input.
const severalBlocks = 1200 << 10

// large makes one long dump of a dump's tasks, or a long log of it and others.
func (l *logger) large(dump string, others []string) string {
	var b strings.Builder
	tasks := strings.SplitAfter(dump, "\n\n")
	mixed, repeated := l.IntN(3) == 0, l.IntN(2) == 0
	for b.WriteString(dump + "\n"); b.Len() < severalBlocks; {
		switch {
		case mixed && l.IntN(4) == 0:
			b.WriteString(l.pick(others...) + "\n")
		case mixed || repeated:
			b.WriteString(dump + "\n")
		default:
			serial := fmt.Sprint(b.Len())
			renumber := strings.NewReplacer("goroutine ", "goroutine "+serial, "#", "#"+serial, ":1", ":"+serial[len(serial)-2:])
			b.WriteString(renumber.Replace(l.pick(tasks...)))
		}
	}
	return b.String()
}

// damaged loses, cuts, doubles and moves some lines.
func (l *logger) damaged(text string) string {
	lines := strings.SplitAfter(text, "\n")
	for range len(lines) / 100 {
		line, other := &lines[l.IntN(len(lines))], l.pick(lines...)
		cut := (*line)[:l.IntN(len(*line)+1)]
		*line = l.pick("", cut, cut+"\n", cut+other, *line+*line, other, *line+"\n", *line+"INFO a log line (of others)\n")
	}
	return strings.Join(lines, "")
}

func readOnCores(t *testing.T, cores int, content string) *graph.Incident {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	return read(t, content)
}

func TestAnyNumberOfCoresGivesTheSameGraph(t *testing.T) {
	bare := func(_ *logger, dump string) string { return dump }
	windows := func(_ *logger, dump string) string { return strings.ReplaceAll(dump, "\n", "\r\n") }
	wraps := []func(*logger, string) string{bare, bare, bare, bare, windows, withChatter, prefixed, inJSONLines, inDocker, inCRI}
	dumps := textDumps(t)
	var all []string
	for _, name := range slices.Sorted(maps.Keys(dumps)) {
		all = append(all, dumps[name])
	}
	for seed := range 40 * *rounds {
		l := newLogger(uint64(seed))
		content := l.large(l.pick(all...), all)
		if seed%2 == 0 {
			content = l.damaged(content)
		}
		content = wraps[l.IntN(len(wraps))](l, content)
		if one, many := readOnCores(t, 1, content), readOnCores(t, 4, content); !reflect.DeepEqual(one, many) {
			t.Errorf("seed %d: the graphs differ; %s", seed, firstDifference(outline(many), outline(one)))
		}
	}
}
