package parse_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"taskdump/graph"
)

// A logger makes random but plausible log lines.
type logger struct {
	*rand.Rand
	now time.Time
}

func newLogger(seed uint64) *logger {
	return &logger{rand.New(rand.NewPCG(seed, 1)), time.Date(2026, 5, 2, 9, 59, 59, 990e6, time.UTC)}
}

func (l *logger) pick(choices ...string) string { return choices[l.IntN(len(choices))] }

func (l *logger) time(layout string) string {
	l.now = l.now.Add(time.Duration(l.IntN(40)) * time.Microsecond)
	return l.now.Format(layout)
}

// prefix invents a layout, and returns a source of prefixes that have it.
func (l *logger) prefix() func() string {
	constant := func(text string) func() string { return func() string { return text } }
	layout := l.pick(time.RFC3339Nano, "2006-01-02 15:04:05,000", time.Stamp, "[15:04:05]", "2006/01/02 15:04:05.000000", "[2006-01-02T15:04:05.000Z]")
	number := 0
	var fields []func() string
	for _, field := range []func() string{
		constant(l.pick("[pod/cart-7d9f-x2/app]", "cart-1  |", ">", "> >", "web.1", "build #12:")),
		func() string { return l.time(layout) },
		constant(l.pick("node3 cartd[811]:", "stderr", "4711", "app[web.1]:")),
		func() string { number++; return strconv.Itoa(number) },
		func() string { return l.pick("INFO ", "WARN ", "ERROR") },
		func() string { return l.pick("[main]", "[pool-1-thread-12]", "[Signal Dispatcher]", "[    exec-3]") },
		constant(l.pick("c.s.Dumper -", "dump.go:31:", "|", "[out]")),
	} {
		if l.IntN(2) == 0 {
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 {
		return constant("cart.log:")
	}
	gap := l.pick(" ", " ", " ", "\t", "  ")
	return func() string {
		var parts []string
		for _, field := range fields {
			parts = append(parts, field())
		}
		return strings.Join(parts, " ") + gap
	}
}

func eachLine(text string, wrap func(line string) string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(wrap(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return b.String()
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

// pieces cuts a line as a container runtime cuts a long one.
func (l *logger) pieces(line string, wrap func(piece string, last bool) string) string {
	var records []string
	for runes := []rune(line); ; {
		n := min(len(runes), 20+l.IntN(200))
		if records = append(records, wrap(string(runes[:n]), n == len(runes))); n == len(runes) {
			return strings.Join(records, "\n")
		}
		runes = runes[n:]
	}
}

func prefixed(l *logger, dump string) string {
	prefix := l.prefix()
	return eachLine(dump, func(line string) string { return prefix() + line })
}

func inCRI(l *logger, dump string) string {
	return eachLine(dump, func(line string) string {
		return l.pieces(line, func(piece string, last bool) string {
			return l.time(time.RFC3339Nano) + map[bool]string{true: " stderr F ", false: " stderr P "}[last] + piece
		})
	})
}

func inDocker(l *logger, dump string) string {
	return eachLine(dump, func(line string) string {
		return l.pieces(line, func(piece string, last bool) string {
			if last {
				piece += "\n"
			}
			return `{"log":` + jsonString(piece) + `,"stream":"stderr","time":"` + l.time(time.RFC3339Nano) + `"}`
		})
	})
}

func inJSONLines(l *logger, dump string) string {
	key := l.pick(`"msg":`, `"message": `, `"textPayload":`)
	return eachLine(dump, func(line string) string {
		return `{"ts":"` + l.time(time.RFC3339Nano) + `","level":"info",` + key + jsonString(line) + `,"n":1}`
	})
}

func inJSONField(_ *logger, dump string) string {
	return `{"msg":"started"}` + "\n" + `{"msg":"stuck","stacks":` + jsonString(dump) + "}\n" + `{"msg":"done"}` + "\n"
}

func amongLogLines(l *logger, dump string) string {
	return strings.Repeat("served GET /cart in 3 ms request_id=17\n", l.IntN(9000)) + dump + "\nshutting down\n"
}

func withChatter(l *logger, dump string) string {
	return "started\n" + eachLine(dump, func(line string) string {
		// A foreign line after a thread's entry point is taken for the end of its stack.
		if l.IntN(20) == 0 && !strings.Contains(line, "Thread.run") {
			return line + "\n" + l.pick("GET /cart 200 in 3 ms", "level=info msg=served id=7", "2026-05-02 10:00:01 WARN slow query (3 s)")
		}
		return line
	})
}

func (l *logger) width() int { return []int{80, 120, 132, 200, 60 + l.IntN(100)}[l.IntN(5)] }

func nextColumn(column int, c rune) int {
	if c == '\t' {
		return column/8*8 + 8
	}
	return column + 1
}

// expanded turns tabs into the spaces that a terminal shows.
func expanded(text string) string {
	return eachLine(text, func(line string) string {
		var shown []rune
		for _, c := range line {
			if c == '\t' {
				shown = append(shown, []rune(strings.Repeat(" ", nextColumn(len(shown), c)-len(shown)))...)
			} else {
				shown = append(shown, c)
			}
		}
		return string(shown)
	})
}

// hardWrapped breaks lines as fold(1) does.
func hardWrapped(text string, width int, atSpaces bool) string {
	return eachLine(text, func(line string) string {
		var rows []string
		for {
			column := 0
			end := strings.IndexFunc(line, func(c rune) bool { column = nextColumn(column, c); return column > width })
			if end < 0 {
				return strings.Join(append(rows, line), "\n")
			}
			if space := strings.LastIndexAny(line[:end], " \t"); atSpaces && space >= 0 {
				end = space + 1
			}
			rows, line = append(rows, line[:end]), line[end:]
		}
	})
}

// mailed breaks lines as a mail program does, which drops the space and keeps long words whole.
func mailed(text string, width int) string {
	return eachLine(text, func(line string) string {
		var rows []string
		for len(line) > width {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			end := strings.LastIndexByte(line[:width+1], ' ')
			if end < indent {
				if end = width + strings.IndexByte(line[width:], ' '); end < width {
					break
				}
			}
			rows, line = append(rows, line[:end]), line[end+1:]
		}
		return strings.Join(append(rows, line), "\n")
	})
}

func numbered(layout, text string) string {
	number := 0
	return eachLine(text, func(line string) string { number++; return fmt.Sprintf(layout, number, line) })
}

var wrappings = map[string]func(l *logger, dump string) string{
	"prefix":           prefixed,
	"two prefixes":     func(l *logger, dump string) string { return prefixed(l, prefixed(l, dump)) },
	"prefixed log":     func(l *logger, dump string) string { return prefixed(l, amongLogLines(l, dump)) },
	"chatter":          withChatter,
	"prefixed chatter": func(l *logger, dump string) string { return prefixed(l, withChatter(l, dump)) },
	"log":              amongLogLines,
	"cri":              inCRI,
	"docker":           inDocker,
	"json lines":       inJSONLines,
	"json field":       inJSONField,
	"prefix in cri":    func(l *logger, dump string) string { return inCRI(l, prefixed(l, dump)) },
	"json in docker":   func(l *logger, dump string) string { return inDocker(l, inJSONField(l, dump)) },
	"json behind pods": func(l *logger, dump string) string { return prefixed(l, inJSONLines(l, dump)) },
	"trimmed prefix": func(l *logger, dump string) string {
		return eachLine(prefixed(l, dump), func(line string) string { return strings.TrimRight(line, " \t") })
	},
	"logfmt lines": func(l *logger, dump string) string {
		return eachLine(dump, func(line string) string {
			return "time=" + l.time(time.RFC3339Nano) + " level=info msg=" + strconv.Quote(line) + " app=cart"
		})
	},
	"logfmt field": func(_ *logger, dump string) string { return "level=warn msg=" + strconv.Quote("stacks:\n"+dump) + "\n" },
	"csv export": func(l *logger, dump string) string {
		return eachLine(dump, func(line string) string {
			return `"` + l.time(time.RFC3339Nano) + `","` + strings.ReplaceAll(line, `"`, `""`) + `"`
		})
	},
	"rsyslog lines": func(l *logger, dump string) string { return prefixed(l, strings.ReplaceAll(dump, "\t", "#011")) },
	"rsyslog message": func(_ *logger, dump string) string {
		return "May  2 10:00:01 n1 cartd[88]: stacks:#012" + strings.NewReplacer("\t", "#011", "\n", "#012").Replace(dump) + "\n"
	},
	"colour": func(_ *logger, dump string) string {
		return eachLine(dump, func(line string) string { return "\x1b[36mcart-1  | \x1b[0m\x1b[1;31m" + line + "\x1b[0m" })
	},
	"paste": func(_ *logger, dump string) string {
		return "It hangs, see:\n\n```text\n" + dump + "\n```\nAny idea?\n"
	},
	"csv with few quotes": func(l *logger, dump string) string {
		return "time,message,level\n" + eachLine(dump, func(line string) string {
			if strings.ContainsAny(line, `",`) {
				line = `"` + strings.ReplaceAll(line, `"`, `""`) + `"`
			}
			return l.time(time.RFC3339Nano) + "," + line + ",info"
		})
	},
	"table": func(l *logger, dump string) string {
		return eachLine(dump, func(line string) string { return "| " + l.time(time.RFC3339Nano) + " | " + line + " | 17 |" })
	},
	"tab-separated": func(l *logger, dump string) string {
		return eachLine(dump, func(line string) string { return l.time(time.RFC3339Nano) + "\t" + line + "\tinfo\t17" })
	},
	"array of lines": func(_ *logger, dump string) string {
		return `{"msg":"stuck","stack":[` + strings.ReplaceAll(eachLine(dump, jsonString), "\n", ",") + `"",""]}` + "\n"
	},
	"array of records": func(_ *logger, dump string) string {
		record := func(line string) string { return `{"id":"7f","message":` + jsonString(line) + "}" }
		return `{"events":[` + strings.ReplaceAll(eachLine("a\nb\n"+dump, record), "\n", ",") + "{}]}\n"
	},
	"web page": func(_ *logger, dump string) string {
		return "<pre>\n" + html.EscapeString(dump) + "</pre>\n"
	},
	"buildkite": func(_ *logger, dump string) string {
		return eachLine(dump, func(line string) string { return "\x1b_bk;t=1777000000000\a" + line })
	},
	"terminal": func(l *logger, dump string) string { return hardWrapped(dump, l.width(), false) },
	"terminal with a log": func(l *logger, dump string) string {
		return hardWrapped(eachLine(dump, func(line string) string { return l.time(time.RFC3339Nano) + " " + line }), l.width(), false)
	},
	"tmux": func(l *logger, dump string) string {
		return eachLine(hardWrapped(expanded(dump), l.width(), false), func(row string) string { return strings.TrimRight(row, " ") })
	},
	"windows console": func(l *logger, dump string) string {
		width := l.width()
		return eachLine(hardWrapped(expanded(dump), width, false), func(row string) string { return fmt.Sprintf("%-*s\r", width, row) })
	},
	"fold -s": func(_ *logger, dump string) string { return hardWrapped(dump, 72, true) },
	"terminal in a paste": func(_ *logger, dump string) string {
		return "It hangs" + strings.Repeat(", and so on", 30) + "\n```\n" + hardWrapped(dump, 80, false) + "```\n"
	},
	"changing word": func(l *logger, dump string) string {
		word, every := "alpha", []int{2, 30, 100}[l.IntN(3)]
		return eachLine(dump, func(line string) string {
			if l.IntN(every) == 0 {
				word = l.pick("alpha", "beta", "gamma")
			}
			return l.time(time.RFC3339Nano) + " " + word + " " + line
		})
	},
	"grep -n":    func(_ *logger, dump string) string { return numbered("%d:%s", dump) },
	"grep -Hn":   func(_ *logger, dump string) string { return numbered("logs/app.log:%d:%s", dump) },
	"grep -n -A": func(_ *logger, dump string) string { return grepped("", true, dump) },
	"grep -H -A": func(l *logger, dump string) string { return grepped("app.log", l.IntN(2) == 0, dump) },
	"cat -n":     func(_ *logger, dump string) string { return numbered("%6d\t%s", dump) },
	"vim":        func(_ *logger, dump string) string { return numbered("%5d %s", expanded(dump)) + "~\n~\n" },
	"bat":        func(_ *logger, dump string) string { return numbered("%4d   │ %s", expanded(dump)) },
	"script": func(_ *logger, dump string) string {
		return "Script started on 2026-05-02 10:00:01+00:00 [TERM=\"xterm\"]\n\x1b[?2004h\x1b]0;ops@n1: ~\a$ cat dump\r\n\x1b[?2004l\r" +
			strings.ReplaceAll(dump, "\n", "\r\n") + "\x1b[?2004h$ exit\r\n\nScript done on 2026-05-02 10:00:09+00:00\n"
	},
	"jira": func(_ *logger, dump string) string { return "h2. Stacks\n{noformat}\n" + dump + "{noformat}\n" },
	"loki": func(l *logger, dump string) string {
		return eachLine(dump, func(line string) string { return "1777716000000\t" + l.time(time.RFC3339Nano) + "\t" + line })
	},
	"datadog": func(l *logger, dump string) string {
		return "Date,Host,Service,Content\n" + eachLine(dump, func(line string) string {
			return `"` + l.time(time.RFC3339Nano) + `","""n1""","""cart""","` + strings.ReplaceAll(line, `"`, `""`) + `"`
		})
	},
	"spreadsheet column": func(_ *logger, dump string) string {
		return eachLine(dump, func(line string) string {
			if strings.ContainsAny(line, "\",\t") {
				line = `"` + strings.ReplaceAll(line, `"`, `""`) + `"`
			}
			return line + "\r"
		})
	},
	"http": func(_ *logger, dump string) string { return "HTTP/1.1 200 OK\r\nServer: x\r\n\r\n" + dump },
	"crlf": func(l *logger, dump string) string { return strings.ReplaceAll(prefixed(l, dump), "\n", "\r\n") },
	"utf-16": func(_ *logger, dump string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(dump) // The dump is valid UTF-8.
		return encoded
	},
}

func TestWrappedDumpGivesTheSameGraph(t *testing.T) {
	dumps, kinds := textDumps(t), slices.Sorted(maps.Keys(wrappings))
	for i, name := range slices.Sorted(maps.Keys(dumps)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dump := strings.TrimSuffix(dumps[name], "\n") + "\n"
			want := outline(read(t, dump))
			// Small dumps get every wrapping, and the others a few each, to keep the test quick.
			for round := range min(len(kinds), 3+200_000/len(dump)) * *rounds {
				kind, seed := kinds[(i*5+round)%len(kinds)], uint64(i*1000+round)
				wrapped := wrappings[kind](newLogger(seed), dump)
				if got := outline(read(t, wrapped)); got != want {
					t.Errorf("%s, seed %d, %.200q: %s", kind, seed, wrapped, firstDifference(got, want))
				}
			}
		})
	}
}

func TestCutDumpGivesNoMoreThanTheWhole(t *testing.T) {
	largest := func(incident *graph.Incident) (tasks int) {
		for _, p := range incident.Processes {
			for _, s := range p.Snapshots {
				tasks = max(tasks, s.Total())
			}
		}
		return tasks
	}
	files := fixtures(t)
	for i, name := range slices.Sorted(maps.Keys(files)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, dump := newLogger(uint64(i)), files[name]
			whole := read(t, dump)
			packed := gzipped(dump)
			for range 3 * *rounds {
				from, to := l.IntN(len(dump)), l.IntN(len(dump))
				for _, part := range []string{dump[:to], dump[from:], dump[:min(from, to)] + dump[max(from, to):]} {
					if got := largest(read(t, part)); got > largest(whole) && largest(whole) > 0 {
						t.Errorf("cut at %d or %d: %d tasks, but the whole has %d", from, to, got, largest(whole))
					}
				}
				at := 3 + l.IntN(len(packed)-3)
				if cut := read(t, packed[:at]).Inputs[0]; cut.Status != graph.Partial && cut.Status != graph.Failed {
					t.Errorf("gzip cut at %d is %v", at, cut.Status)
				}
				// These formats mark their end, so any cut that loses a task shows.
				if format := whole.Inputs[0].Format; slices.Contains([]string{"jstack", "jvm-json", "go-goroutine-profile"}, format) {
					if cut := read(t, dump[:to]); cut.Inputs[0].Status == graph.OK && largest(cut) < largest(whole) {
						t.Errorf("%s cut at %d is taken for whole", format, to)
					}
				}
			}
		})
	}
}

func TestLogs(t *testing.T) {
	small, large := goDump(1, 3), goDump(1, 5)
	with := func(prefix, dump string) string {
		return eachLine(dump, func(line string) string { return prefix + line })
	}
	record := func(pod, dump string) string {
		return eachLine(dump, func(line string) string { return `{"pod":"` + pod + `","msg":` + jsonString(line) + "}" })
	}
	l := newLogger(1)
	timed := func(dump string) string {
		return eachLine(dump, func(line string) string { return l.time("2006-01-02T15:04:05.000000Z ") + line })
	}
	for _, test := range []struct{ name, log, want string }{
		{"pods in turns", interleave(with("[pod/a-1/app] ", small), with("[pod/a-2/app] ", large)), "pod/a-1/app: 4; pod/a-2/app: 6"},
		{"pods in a row", with("a-1  | ", small) + with("a-10 | ", small), "a-1: 4; a-10: 4"},
		{"journal", interleave(with("May 02 10:00:01 n1 cartd[88]: ", small), with("May 02 10:00:01 n1 cartd[91]: ", large)), "n1 cartd[88]: 4; n1 cartd[91]: 6"},
		{"cloud foundry", with("10:00:01 [APP/PROC/WEB/0] ERR ", small) + with("10:00:01 [APP/PROC/WEB/1] ERR ", large), "APP/PROC/WEB/0: 4; APP/PROC/WEB/1: 6"},
		{"pods after the level", interleave(with("10:00:01 INFO a-1 ", small), with("10:00:01 INFO a-2 ", large)), "a-1: 4; a-2: 6"},
		{"plain words in turns", interleave(with("10:00:01 web-a ", small), with("10:00:01 web-b ", large)), "web-a: 4; web-b: 6"},
		{"plain words in a row", with("10:00:01 web-a ", small) + with("10:00:01 web-b ", large), "web-a: 4; web-b: 6"},
		{"word that changes at a header", with("10:00:01 alpha ", small[:58]) + with("10:00:01 beta ", small[58:]), "input: 4"},
		{"pods in records", interleave(record("a", small), record("b", large)), "a: 4; b: 6"},
		{"pod that only chatters", interleave(with("a | ", small), with("b | ", strings.Repeat("served (ok)\n", 30))), "input: 4"},
		{"pod that is mid-dump", interleave(with("a | ", small), with("b | ", strings.Repeat("main.f()\n\t/f.go:1 +0x1\n", 9))), "input: 4"},
		{"threads are no pods", with("10:00:01 INFO [exec-1] ", small) + with("10:00:09 INFO [exec-2] ", large), "input: 4 6"},
		{"prefix on the first line", "10:00:01 INFO stacks: " + small, "input: 4"},
		{"word on the first line", "dumping " + small, "input: 4"},
		{"longer prefix on the first line", with("10:00:01 ", "INFO stacks: "+small), "input: 4"},
		{"prefix on each header", strings.ReplaceAll("\n"+large, "\ngoroutine ", "\n10:00:01 INFO goroutine "), "input: 6"},
		{"free text between bars", with("10:00:01|INFO|main thread|", small[:23]) + with("10:00:01|WARN|x|", small[23:]), "input: 4"},
		{"clean after prefixed", with("app ", small) + large, "input: 4 6"},
		{"escaped without quotes", "stacks=" + strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(small) + "\n", "input: 4"},
		{"no-break spaces", strings.ReplaceAll(small, "\t", "\u00a0\u00a0"), "input: 4"},
		{"carriage returns alone", strings.ReplaceAll(small, "\n", "\r"), "input: 4"},
		{"fences on the first and last line", "```" + strings.TrimSpace(small) + "```\n", "input: 4"},
		{"diff", with("+", small), "input: 4"},
		{"prefix that ends in a wide colon", with("10:00:01 信息：", small), "input: 4"},
		{"grep -A", grepped("app.log", false, small), "input: 4"},
		{"grep -n -A", grepped("", true, small), "input: 4"},
		{"grep -H -n -A", grepped("logs/app.log", true, small), "input: 4"},
		{"newest first", reversed(large), "input: 6"},
		{"newest first without blank lines", reversed(timed(strings.ReplaceAll(large, "\n\n", "\n"))), "input: 6"},
	} {
		t.Run(test.name, func(t *testing.T) {
			incident := read(t, test.log)
			if got := counts(incident); got != test.want || incident.Inputs[0].Status != graph.OK {
				t.Fatalf("got %q and %v, want %q", got, incident.Inputs[0].Problems, test.want)
			}
			for _, p := range incident.Processes {
				if s := p.Newest(); len(s.Groups) != 2 || len(p.Symbols.Stack(s.Groups[0].Stack)) != 1 {
					t.Errorf("the stacks are wrong:\n%s", outline(incident))
				}
			}
		})
	}
}

func TestMailIsJoinedButNotTrusted(t *testing.T) {
	dumps := textDumps(t)
	for _, name := range []string{"go-contention-dump/input/goroutine.txt", "jvm25-deadlock-jstack/input/jstack.txt"} {
		incident := read(t, mailed(dumps[name], 72))
		if input := incident.Inputs[0]; input.Status != graph.Partial || !strings.Contains(input.Problems[0].Message, "mail") {
			t.Errorf("%s is %v: %v", name, input.Status, input.Problems)
		}
		if s := incident.Processes[0].Newest(); !s.Partial {
			t.Errorf("%s: its counts are trusted", name)
		} else {
			s.Partial = false
		}
		_, got, _ := strings.Cut(outline(incident), "\n")
		if _, want, _ := strings.Cut(outline(read(t, dumps[name])), "\n"); got != want {
			t.Errorf("%s: %s", name, firstDifference(got, want))
		}
	}
}

func TestFirstBrokenLineComesLate(t *testing.T) {
	long := "\ngoroutine 999999 [select]:\nmain.wait()\n\t/" + strings.Repeat("folder/", 20) + "main.go:5 +0x1\nmain.run()\n\t/src/main.go:7 +0x1\n"
	dump := goDump(1, 3000) + long
	if got, want := outline(read(t, hardWrapped(dump, 120, false))), outline(read(t, dump)); got != want {
		t.Error(firstDifference(got, want))
	}
	// This much is not kept to be read again.
	if input := read(t, hardWrapped(goDump(1, 40_000)+long, 120, false)).Inputs[0]; !strings.Contains(fmt.Sprint(input.Problems), "broken") {
		t.Errorf("a large dump is %v: %v", input.Status, input.Problems)
	}
}

func TestWordInPrefixChangesInALargeDump(t *testing.T) {
	tasks := 0
	log := eachLine(goDump(1, 30_000), func(line string) string {
		if strings.HasPrefix(line, "goroutine") {
			tasks++
		}
		return "10:00:01 " + []string{"alpha", "beta"}[tasks/100%2] + " " + line
	})
	if got := counts(read(t, log)); got != "input: 30001" {
		t.Errorf("got %q", got)
	}
}

func TestWordInPrefixFirstChangesLate(t *testing.T) {
	dump := goDump(1, 50_000)
	at := strings.Index(dump, "goroutine 49000 ")
	with := func(word, text string) string {
		return eachLine(text, func(line string) string { return "10:00:01 " + word + " " + line })
	}
	for _, log := range []string{with("alpha", dump[:at]) + with("beta", dump[at:]), with("alpha", dump[:at+29]) + with("beta", dump[at+29:])} {
		incident := read(t, log)
		if problems := incident.Inputs[0].Problems; !strings.Contains(fmt.Sprint(problems), "word in the prefix") || strings.Contains(partials(incident), "whole") {
			t.Errorf("it is %s, with the problems %v", partials(incident), problems)
		}
	}
	if incident := read(t, with("alpha", dump)+with("beta", goDump(1, 2))); partials(incident) != "whole whole" {
		t.Errorf("two processes are %s", partials(incident))
	}
}

func TestFlatCoroutineTreeIsPartial(t *testing.T) {
	input := read(t, eachLine(intelliJSample, strings.TrimSpace)).Inputs[0]
	if input.Status != graph.Partial || len(input.Problems) != 1 || !strings.Contains(input.Problems[0].Message, "indentation") {
		t.Errorf("it is %v: %v", input.Status, input.Problems)
	}
}

func TestFlatJobTreeIsPartial(t *testing.T) {
	tree := eachLine(textDumps(t)["kotlin-healthy-job-tree/input/jobs.txt"], strings.TrimSpace)
	incident := read(t, tree)
	if input := incident.Inputs[0]; input.Status != graph.Partial || !strings.Contains(input.Problems[0].Message, "indentation") {
		t.Errorf("it is %v: %v", input.Status, input.Problems)
	}
	if incident.Processes[0].Newest().Evidence&graph.Creators != 0 {
		t.Error("it claims to show parents")
	}
	// The children of a coroutineScope are printed like this.
	_, children, _ := strings.Cut(tree, "\n")
	if incident = read(t, children); incident.Inputs[0].Status != graph.OK || incident.Processes[0].Newest().Evidence.Has(graph.Creators) {
		t.Errorf("without its root it claims to show parents, or has the problems %v", incident.Inputs[0].Problems)
	}
}

func TestVertxWarningsKeepTheirTimes(t *testing.T) {
	var log string
	for _, warning := range []struct{ time, thread string }{{"01,311", "1"}, {"02,311", "1"}, {"02,313", "2"}, {"09,311", "3"}} {
		log += "2026-05-02 10:00:" + warning.time + " WARN Checker - " + strings.Replace(vertxSample, "thread-0", "thread-"+warning.thread, 1)
	}
	for name, text := range map[string]string{
		"clean":      log,
		"no dates":   strings.ReplaceAll(log, "2026-05-02 ", ""),
		"records":    regexp.MustCompile(`(?m)^(\S+) (\S+),(\d+) WARN (.*)$`).ReplaceAllString(log, `{"time":"${1}T$2.${3}Z","message":"$4"}`),
		"grep -n":    numbered("%d:%s", log),
		"grep -n -A": grepped("", true, log),
		"fold -s 60": hardWrapped(log, 60, true),
		"fold -s 72": hardWrapped(log, 72, true),
	} {
		if incident := read(t, text); counts(incident) != "input: 1 2 1" || incident.Inputs[0].Status != graph.OK {
			t.Errorf("%s: got %q and %v", name, counts(incident), incident.Inputs[0].Problems)
		}
	}
	untimed := regexp.MustCompile(`(?m)^2026.* - `).ReplaceAllString(log, "")
	if problems := read(t, untimed).Inputs[0].Problems; !strings.Contains(fmt.Sprint(problems), "no times") {
		t.Errorf("without times the problems are %v", problems)
	}
}

func TestJSONDumpsOfTwoPodsTakeTurns(t *testing.T) {
	logged := func(pod string, virtual int) string {
		var indented bytes.Buffer
		must(json.Indent(&indented, []byte(jcmdJSON(1, "10:00:00", virtual)), "", "  "))
		return eachLine(indented.String(), func(line string) string { return pod + " app " + line })
	}
	if got := counts(read(t, interleave(logged("web-a", 2), logged("web-b", 3)))); got != "web-a app: 3; web-b app: 4" {
		t.Errorf("got %q", got)
	}
}

func TestLogGivesItsTimesToSnapshots(t *testing.T) {
	var log string
	for minute := range 3 {
		log += eachLine(goDump(1, 2+minute), func(line string) string { return fmt.Sprintf("2026-05-02T10:0%d:00.5+02:00 %s", minute, line) })
	}
	for minute, s := range read(t, log).Processes[0].Snapshots {
		if want := time.Date(2026, 5, 2, 8, minute, 0, 5e8, time.UTC); !s.Time.Equal(want) {
			t.Errorf("snapshot %d is from %v, want %v", minute, s.Time, want)
		}
	}
}

// grepped returns what grep prints for a dump whose headers it has matched.
func grepped(file string, numbered bool, dump string) string {
	number := 0
	return eachLine(dump, func(line string) string {
		mark := map[bool]string{true: ":", false: "-"}[strings.HasPrefix(line, "goroutine") || strings.Contains(line, "Goroutine ") || strings.Contains(line, `"thread`) ||
			strings.Contains(line, "tid=") || strings.Contains(line, "has been blocked")]
		if number++; numbered {
			line = strconv.Itoa(number) + mark + line
		}
		if file != "" {
			line = file + mark + line
		}
		return line
	})
}

func TestRespelledQuotes(t *testing.T) {
	want := outline(read(t, visualVMSample))
	for name, text := range map[string]string{
		"word processor": strings.NewReplacer(`" `, "” ", `"`, "“").Replace(visualVMSample),
		"one cell":       "time,message\n10:00:01,\"stuck:\n" + strings.ReplaceAll(visualVMSample, `"`, `""`) + "\"\n",
	} {
		if got := outline(read(t, text)); got != want {
			t.Errorf("%s: %s", name, firstDifference(got, want))
		}
	}
}

func interleave(a, b string) string {
	x, y := slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b))
	var log strings.Builder
	for i := range max(len(x), len(y)) {
		for _, lines := range [][]string{x, y} {
			if i < len(lines) {
				log.WriteString(lines[i])
			}
		}
	}
	return log.String()
}

func reversed(text string) string {
	lines := slices.Collect(strings.Lines(text))
	slices.Reverse(lines)
	return strings.Join(lines, "")
}
