package javatest

import (
	"math/rand"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// A Sample is an input, and what [Describe] must make of it. Its file has the two parted by a line
// of "-- want --".
type Sample struct{ Name, Input, Want string }

// Samples reads the files that match a pattern.
func Samples(t testing.TB, pattern string) []Sample {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples in %s: %v", pattern, err)
	}
	samples := make([]Sample, len(paths))
	for i, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		input, want, _ := strings.Cut(string(content), "-- want --\n")
		samples[i] = Sample{filepath.Base(path), input, strings.TrimSpace(want)}
	}
	return samples
}

// Read parses input, and fails the test unless the dumps are valid.
func Read(t testing.TB, input string, formats []text.Format) []*graph.Dump {
	t.Helper()
	dumps, err := text.Read(strings.NewReader(input), formats...)
	Validate(t, dumps, err)
	return dumps
}

// Validate fails the test if there is an error or a dump is not valid.
func Validate(t testing.TB, dumps []*graph.Dump, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, dump := range dumps {
		if err := dump.Validate(); err != nil {
			t.Fatal(err)
		}
	}
}

// Expect fails the test unless the dumps are described as want.
func Expect(t testing.TB, dumps []*graph.Dump, want string) {
	t.Helper()
	if got := Describe(dumps); got != strings.TrimSpace(want) {
		t.Errorf("got:\n%s\n\nwant:\n%s", got, strings.TrimSpace(want))
	}
}

const loggedException = `java.lang.IllegalStateException: closed
	at other.Pool.get(Pool.java:9)
	at java.base/java.lang.Thread.run(Thread.java:1583)
`

// CheckSamples reads each sample as it is, and as it might look after a paste or in a busy log.
func CheckSamples(t *testing.T, samples []Sample, formats []text.Format) {
	rewrites := map[string]func(string) string{
		"as it is":            func(s string) string { return s },
		"CRLF":                strings.NewReplacer("\n", "\r\n").Replace,
		"tabs as spaces":      strings.NewReplacer("\t", "  ").Replace,
		"indented":            func(s string) string { return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(s, "    $1") },
		"blank lines doubled": strings.NewReplacer("\n", "\n\n").Replace,
		"blank lines gone":    func(s string) string { return regexp.MustCompile(`\n+`).ReplaceAllString(s, "\n") },
		"in a fence":          func(s string) string { return "It hangs (again).\n```\n" + s + "```\nAny idea?" },
		"exception after":     func(s string) string { return s + loggedException },
		"log lines within":    func(s string) string { return interleave(s, "12:00:01 INFO cache.Loader - filled (3 ms)\n") },
		"exceptions within":   func(s string) string { return interleave(s, loggedException) },
	}
	for _, sample := range samples {
		for name, rewrite := range rewrites {
			t.Run(sample.Name+"/"+name, func(t *testing.T) { Expect(t, Read(t, rewrite(sample.Input), formats), sample.Want) })
		}
		t.Run(sample.Name+"/line by line", func(t *testing.T) { Expect(t, Read(t, sample.Input, lineByLine(formats)), sample.Want) })
		t.Run(sample.Name+"/cut anywhere", func(t *testing.T) {
			for end := 0; end < len(sample.Input); end += 7 {
				Read(t, sample.Input[:end], formats)
			}
		})
		t.Run(sample.Name+"/keywords", func(t *testing.T) { checkKeywords(t, sample.Input, formats) })
	}
}

// interleave puts foreign after some of the frames.
func interleave(input, foreign string) string {
	random := rand.New(rand.NewSource(1))
	var out strings.Builder
	for line := range strings.Lines(input) {
		if out.WriteString(line); strings.HasSuffix(line, ")\n") && !strings.Contains(line, "other.") && random.Intn(2) == 0 {
			out.WriteString(foreign)
		}
	}
	return out.String()
}

func checkKeywords(t *testing.T, input string, formats []text.Format) {
	for line := range strings.SplitSeq(input, "\n") {
		for _, format := range formats {
			hasKeyword := false
			for _, keyword := range format.Keywords {
				hasKeyword = hasKeyword || strings.Contains(line, keyword)
			}
			if !hasKeyword && format.Opens([]byte(line)) {
				t.Errorf("%q opens a dump, but has no keyword in it", line)
			}
		}
	}
}

// lineByLine makes the formats' parsers see no more than a line at a time, as behind a log prefix.
func lineByLine(formats []text.Format) []text.Format {
	narrowed := make([]text.Format, len(formats))
	for i, format := range formats {
		narrowed[i] = format
		narrowed[i].New = func() text.Parser { return narrowParser{format.New()} }
	}
	return narrowed
}

type narrowParser struct{ text.Parser }

func (p narrowParser) Take(window []byte) int {
	taken := 0
	for taken < len(window) {
		_, length := text.Line(window[taken:])
		if p.Parser.Take(window[taken:taken+length]) == 0 {
			break
		}
		taken += length
	}
	return taken
}

// Fuzz checks that whatever is made of the samples gives valid dumps.
func Fuzz(f *testing.F, samples []Sample, formats []text.Format) {
	for _, sample := range samples {
		f.Add(sample.Input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		// The parsers are driven directly, so that each sees every line, whatever came before.
		for _, format := range formats {
			parser := format.New()
			for window := []byte(input); len(window) > 0; {
				window = window[parser.Take(window):]
				line, length := text.Line(window)
				format.Opens(line)
				window = window[length:]
			}
			Validate(t, parser.Close(), nil)
		}
	})
}
