package text

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
)

// A recorder is the parser of a toy format of "task NAME:" headers and indented "at" lines.
type recorder struct {
	lines   *[]string
	windows *int
}

func opensTask(line []byte) bool {
	line = bytes.TrimSpace(line)
	return bytes.HasPrefix(line, []byte("task named ")) && bytes.HasSuffix(line, []byte(":"))
}

func (r recorder) Take(window []byte) int {
	*r.windows++
	taken := 0
	for taken < len(window) {
		line, length := Line(window[taken:])
		if !opensTask(line) && !bytes.HasPrefix(line, []byte("\tat ")) {
			break
		}
		*r.lines, taken = append(*r.lines, string(line)), taken+length
	}
	return taken
}

// Close keeps the lines in the dump, since parsers that were only tried are closed too.
func (r recorder) Close() []*graph.Dump {
	return []*graph.Dump{{Process: &graph.Process{}, Format: strings.Join(*r.lines, "\n"), Events: map[string]int64{"windows": int64(*r.windows)}}}
}

func readTasks(t *testing.T, log string) []*graph.Dump {
	t.Helper()
	dumps, err := Read(strings.NewReader(log), Format{
		Keywords: []string{"task named "},
		Opens:    opensTask,
		New:      func() Parser { return recorder{new([]string), new(int)} },
	})
	if err != nil && !errors.Is(err, errBroken) {
		t.Fatal(err)
	}
	return dumps
}

func TestParserGetsLargeWindows(t *testing.T) {
	const task = "task named a:\n\tat f\n\tat g\n"
	want := strings.TrimSuffix(strings.Repeat(task, 50_000), "\n")
	for _, prefix := range []string{"", "[pod/a] "} {
		dump := readTasks(t, prefix+strings.ReplaceAll(want, "\n", "\n"+prefix))[0]
		if dump.Format != want || dump.Events["windows"] > 40 {
			t.Errorf("behind %q: %d of %d bytes in %d windows", prefix, len(dump.Format), len(want), dump.Events["windows"])
		}
	}
}

func TestKeywordSearchAgreesWithIndex(t *testing.T) {
	keywords := []string{"ab", "b ab", "aab bba", "bbbbaaaa "}
	set := newKeywordSet([]Format{{Keywords: keywords}})
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text []byte
		for range random.IntN(40) {
			text = append(text, slices.Concat(keywords, strings.Split("ccccccccccccaab  ", ""))[random.IntN(21)]...)
		}
		for search := set.search(); len(text) > 0; text = text[min(1+random.IntN(9), len(text)):] {
			want := len(text)
			for _, keyword := range keywords {
				if i := bytes.Index(text, []byte(keyword)); i >= 0 {
					want = min(want, i)
				}
			}
			if got := search.next(text); got != want {
				t.Fatalf("in %q: got %d, want %d", text, got, want)
			}
		}
	}
}

func TestUnescape(t *testing.T) {
	for value, want := range map[string]string{
		`a\n\t\"b\"\/`:       "a\n\t\"b\"/",
		`\u003cinit\u003e`:   "<init>",
		`\ud83d\ude00 \x1b[`: "\U0001f600 \x1b[",
		`""main"" C:\new`:    `"main" C:\new`,
		`cut \u00`:           `cut \u00`,
		`cut \`:              `cut \`,
	} {
		if got := string(appendUnescaped(nil, []byte(value))); got != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}

func FuzzUnwrap(f *testing.F) {
	for _, seed := range []string{
		"10:00:01 INFO [a b] task named a:\n10:00:02 WARN [c] \tat f\n",
		"\x1b[36ma | \x1b[0mtask named a:#012#011at f\r",
		`[pod/a] {"ts":"2026-05-02T10:00:01Z","pod":"a","msg":"task named a:\n\tat \u0066"}`,
		`{"log":"task na","stream":"stdout"}` + "\n" + `{"log":"med a:\n","stream":"stdout"}`,
		"2026-05-02T10:00:01Z stdout P task\n2026-05-02T10:00:01Z stdout F  named a:\n",
		`"1","task named ""a"":"` + "\n" + `x=task named a:\n\tat f\n`,
		"\n,\n0x",
		"task named a:\n\tat " + strings.Repeat("f", 40) + "(0x1,\n0x2)\n\tat\ng \n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, log string) {
		size := 0
		for _, dump := range readTasks(t, log) {
			size += len(dump.Format)
		}
		if size > len(log) {
			t.Errorf("%d bytes went in and %d came out", len(log), size)
		}
	})
}

// A helped is a recorder that keeps, for each line, what other cores have made of it.
type helped struct {
	recorder
	*Ahead[string]
}

func (h helped) Take(window []byte) int {
	return TakeLines(window, func(line []byte) bool {
		token, length := h.Lexed(window)
		if token != nil && (*token != string(line) || length != len(line)+1) {
			*h.lines = append(*h.lines, "wrong")
		} else if token != nil {
			*h.lines = append(*h.lines, "right")
		}
		window = window[len(line)+1:]
		return true
	})
}

func TestOtherCoresLexTheLaterBlocks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const tasks = 200_000
	var log []byte
	for i := range tasks {
		log = fmt.Appendf(log, "task named %d:\n\tat f\n", i)
	}
	lexHeader := func(window []byte, token *string) int {
		line, length := Line(window)
		if *token = string(line); !opensTask(line) {
			return 0
		}
		return length
	}
	dumps, err := Read(bytes.NewReader(log), Format{Keywords: []string{"task named "}, Opens: opensTask, New: func() Parser {
		return helped{recorder{new([]string), new(int)}, NewAhead(func() Lexer[string] { return lexHeader })}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if right, wrong := strings.Count(dumps[0].Format, "right"), strings.Count(dumps[0].Format, "wrong"); right < tasks*3/4 || wrong > 0 {
		t.Errorf("of %d headers, %d were lexed ahead rightly and %d wrongly", tasks, right, wrong)
	}
}
