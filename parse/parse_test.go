package parse_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"taskdump/graph"
	"taskdump/parse"
)

func TestBadInputNamesItsCause(t *testing.T) {
	dump := goDump(1, 3000)
	packed, nested := gzipped(dump), "text"
	for range 40 {
		nested = gzipped(nested)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(dump)
	for _, test := range []struct {
		name, content string
		status        graph.Status
		says          string
	}{
		{"empty", "", graph.Skipped, "empty"},
		{"empty in gzip", gzipped(""), graph.Skipped, "empty"},
		{"prose", "a goroutine is leaking\n", graph.Skipped, "not a dump"},
		{"a sentence like a header", "ordered item #3 \"tea\"\npaid\n", graph.Skipped, "not a dump"},
		{"brackets", strings.Repeat("[", 5_000_000), graph.Skipped, "not a dump"},
		{"binary", strings.Repeat("\x7fELF\x02\x01\x01\x00", 99), graph.Skipped, "binary"},
		{"xz", "\xfd7zXZ\x00\x00\x04", graph.Skipped, "xz"},
		{"utf-16 without a mark", utf16, graph.Skipped, "UTF-16"},
		{"empty zip", folder{}.zip(zip.Store), graph.Skipped, "empty"},
		{"a profile of no goroutine", "goroutine profile: total 0\n", graph.Failed, "before its first stack"},
		{"nested", nested, graph.Failed, "layers deep"},
		{"cut gzip", packed[:len(packed)/2], graph.Partial, "gzip stream is cut short"},
		{"cut gzip header", packed[:5], graph.Failed, "gzip stream is cut short"},
		{"bad checksum", packed[:len(packed)-8] + "xxxxxxxx", graph.Partial, "corrupt"},
		{"cut zstd", zstded(dump)[:20], graph.Failed, "zstd stream is cut short"},
		{"too large to turn round", reversed(goDump(1, 40_000)), graph.Failed, "newest first"},
	} {
		t.Run(test.name, func(t *testing.T) {
			input := read(t, test.content).Inputs[0]
			if input.Status != test.status || !input.Named || !strings.Contains(input.Problems[0].Message, test.says) {
				t.Errorf("got %v with %v, want %v with %q", input.Status, input.Problems, test.status, test.says)
			}
		})
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestEndlessInputIsRefused(t *testing.T) {
	for _, test := range []struct{ start, repeated, says string }{
		{"", "a", "line longer"},
		{`{"threadDump":{"x":"`, "a", "JSON value is longer"},
		{`{"threadDump":{"x":`, " ", "JSON value is longer"},
		{`{"threadDump":{"x":`, "[", "nested more than"},
	} {
		incident, err := parse.Reader(t.Context(), "input", io.MultiReader(strings.NewReader(test.start), endless(strings.Repeat(test.repeated, 1<<16))))
		if input := valid(t, incident, err).Inputs[0]; input.Status != graph.Failed || !strings.Contains(input.Problems[0].Message, test.says) {
			t.Errorf("%s%s...: got %+v", test.start, test.repeated, input)
		}
	}
}

func TestDeepStackKeepsItsInnermostFrames(t *testing.T) {
	p := read(t, jstack(0, "10:00:00", strings.Replace(thread(1, "main", 1), "\tat ", strings.Repeat("\tat a.B.c(B.java:1)\n", 100_000)+"\tat ", 1))).Processes[0]
	if depth := len(p.Symbols.Stack(p.Newest().Groups[0].Stack)); depth != 1<<16 {
		t.Errorf("the stack has %d frames", depth)
	}
}

func TestReadErrorKeepsWhatCameBefore(t *testing.T) {
	incident, err := parse.Reader(t.Context(), "input", io.MultiReader(strings.NewReader(goDump(1, 2)), iotest.ErrReader(errors.New("disk on fire"))))
	if input := valid(t, incident, err).Inputs[0]; input.Status != graph.Partial || counts(incident) != "input: 3" || !strings.Contains(input.Problems[0].Message, "disk on fire") {
		t.Errorf("got %+v and %s", input, counts(incident))
	}
}

func TestCancellationEndsABlockedRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	t.Cleanup(func() { must(w.Close()) })
	go func() {
		write(w, goDump(1, 9000))
		cancel()
	}()
	if _, err := parse.Reader(ctx, "input", r); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBundles(t *testing.T) {
	bundle := folder{
		"nodes/1/stacks.txt": goDump(1, 2), "nodes/1/stacks_with_labels.txt": goProfile("goroutine", 3), "nodes/1/status.json": `{"ok":true}`,
		"nodes/2/stacks.txt.gz": gzipped(goDump(1, 9000)), "nodes/2/broken.gz": "\x1f\x8b\x08junk junk junk", "version": "v1 PK\x07\x08 PK\x03",
	}
	const want = "nodes/1: 3; nodes/2: 9001"
	deflated := bundle.zip(zip.Deflate)
	for _, test := range []struct{ name, content, root string }{
		{"zip", deflated, "input"},
		{"tar", bundle.tar(), "input"},
		{"tar.gz", gzipped(bundle.tar()), "input"},
		{"tar.zst", zstded(bundle.tar()), "input"},
		{"zip in a stream", gzipped(deflated), "input"},
		{"stored zip in a stream", gzipped(bundle.zip(zip.Store)), "input"},
		{"zip in tar.gz in zip", folder{"a.tgz": gzipped(folder{"../b.zip": deflated}.tar())}.zip(zip.Store), "input/a.tgz/b.zip"},
	} {
		t.Run(test.name, func(t *testing.T) {
			incident := read(t, test.content)
			var statuses []string
			for _, input := range incident.Inputs {
				statuses = append(statuses, input.Status.String())
			}
			if got := counts(incident); got != want || incident.Inputs[0].Path != test.root+"/nodes/1/stacks.txt" || fmt.Sprint(statuses) != "[ok ok skipped failed ok skipped]" {
				t.Errorf("got %s from %+v", got, incident.Inputs)
			}
		})
	}
	for name, whole := range map[string]string{"zip": deflated, "tar": bundle.tar(), "tar.gz": gzipped(bundle.tar())} {
		t.Run("cut "+name, func(t *testing.T) {
			incident := read(t, whole[:len(whole)*3/4])
			last := incident.Inputs[len(incident.Inputs)-1]
			if len(incident.Processes) != 2 || last.Path != "input" || last.Status != graph.Partial {
				t.Errorf("got %s from %+v", counts(incident), incident.Inputs)
			}
		})
	}
}

func TestPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range (folder{"a/g.txt": goDump(1, 2), "b/g.txt": goDump(1, 3), "b/later.txt": goDump(1, 4)}) {
		must(os.MkdirAll(filepath.Dir(name), 0o700))
		must(os.WriteFile(name, []byte(content), 0o600))
	}
	must(os.Mkdir("none", 0o700))
	for _, test := range []struct{ paths, want, inputs string }{
		{"a/g.txt", "g.txt: 3", "a/g.txt ok true"},
		{"a/ a/g.txt", "g.txt: 3", "a/g.txt ok true"},
		{"a b", "a: 3; b: 4 5", "a/g.txt ok false b/g.txt ok false b/later.txt ok false"},
		{"a/g.txt b/g.txt", "a: 3; b: 4", "a/g.txt ok true b/g.txt ok true"},
		{"b/later.txt a/g.txt", "b/later.txt: 5; a/g.txt: 3", "b/later.txt ok true a/g.txt ok true"},
		{"- gone none", "stdin: 2", "stdin ok true gone failed true none skipped true"},
	} {
		incident, err := parse.Paths(t.Context(), strings.Fields(test.paths), strings.NewReader(goDump(1, 1)))
		var inputs []string
		for _, input := range valid(t, incident, err).Inputs {
			inputs = append(inputs, fmt.Sprint(input.Path, " ", input.Status, " ", input.Named))
		}
		if got := counts(incident); got != test.want || strings.Join(inputs, " ") != test.inputs {
			t.Errorf("%s: got %q from %q", test.paths, got, inputs)
		}
	}
}

func TestFilesReadsAnUpload(t *testing.T) {
	for _, test := range []struct{ names, want string }{
		{"g-1.txt g-2.txt", "g-1.txt: 9001 9002"},
		{"a/g.txt b/g.txt", "a: 9001; b: 9002"},
		{"g.txt g.txt", "g.txt: 9001; g.txt (2): 9002"},
	} {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		for i, name := range strings.Fields(test.names) {
			part, err := form.CreateFormField(name)
			must(err)
			write(part, goDump(1, 9000+i))
		}
		must(form.Close())
		parts := multipart.NewReader(&body, form.Boundary())
		incident, err := parse.Files(t.Context(), func(yield func(parse.File, io.Reader) bool) {
			for part, err := parts.NextPart(); err == nil && yield(parse.File{Path: part.FormName()}, part); {
				part, err = parts.NextPart()
			}
		})
		if got := counts(valid(t, incident, err)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.names, got, test.want)
		}
	}
}

func TestResultDoesNotDependOnTiming(t *testing.T) {
	files := folder{}
	for i := range 60 {
		files[fmt.Sprintf("pod-%d/g-%d", i%7, i)] = goDump(1, 1+i*i%400)
	}
	want := outline(files.read(t))
	for range 3 {
		if got := outline(files.read(t)); got != want {
			t.Fatal(firstDifference(got, want))
		}
	}
}

func FuzzReader(f *testing.F) {
	small := folder{"a/g": goDump(1, 1), "b/t": jcmdJSON(7, "10:00:00", 1), "b/u": jstack(7, "10:00:00", thread(1, "main", 1))}
	for _, seed := range []string{small.zip(zip.Store), small.zip(zip.Deflate), gzipped(small.tar()), zstded(small["a/g"]),
		small["a/g"] + goProfile("goroutineleak", 1) + small["b/u"] + small["b/t"] + intelliJSample + vertxSample} {
		f.Add(seed)
	}
	for _, wrap := range wrappings {
		if seed := wrap(newLogger(1), small["a/g"]+small["b/u"]); len(seed) < 4<<10 {
			f.Add(seed)
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		if len(read(t, content).Inputs) == 0 {
			t.Error("the input is not accounted for")
		}
	})
}

func BenchmarkReader(b *testing.B) {
	dump := goDump(1, 50_000)
	for _, input := range []struct{ name, content string }{
		{"clean", dump},
		{"gzip", gzipped(dump)},
		{"prefixed", eachLine(dump, func(line string) string { return "May 02 10:00:01 n1 cartd[88]: " + line })},
		{"json-lines", inJSONLines(newLogger(1), dump)},
		{"log", strings.Repeat("2026-05-02T10:00:01.120Z INFO [exec-3] Cart - GET /cart/17 request_id=9f2c\n", 200_000) + goDump(1, 9)},
	} {
		b.Run(input.name, func(b *testing.B) {
			b.SetBytes(int64(len(input.content)))
			for b.Loop() {
				if _, err := parse.Reader(b.Context(), "input", strings.NewReader(input.content)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
