package parse_test

import (
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"taskdump/graph"
	"taskdump/parse"
)

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a bug") }

// A trapped file system panics when the file "trap" is opened.
type trapped struct{ fs.FS }

func (t trapped) Open(name string) (fs.File, error) {
	if name == "trap" {
		panic("a bug")
	}
	return t.FS.Open(name)
}

func TestAPanicCostsOnlyItsFile(t *testing.T) {
	dump := &fstest.MapFile{Data: []byte(goDump(1, 1))}
	incident, err := parse.FS(t.Context(), parse.Place{Path: "dumps", FS: trapped{fstest.MapFS{"trap": dump, "whole": dump}}})
	must(err)
	inputs := incident.Inputs
	if len(inputs) != 2 || inputs[0].Status != graph.Failed || !strings.Contains(inputs[0].Problems[0].Message, "a bug") || inputs[1].Status != graph.OK {
		t.Errorf("the inputs are %+v", inputs)
	}
}

func TestAPanicWhileReadingAheadEndsItsFile(t *testing.T) {
	long := strings.NewReader(goDump(1, 1) + strings.Repeat("\na line of a log", 100_000))
	incident, err := parse.Reader(t.Context(), "log", io.MultiReader(long, panicking{}))
	must(err)
	if input := incident.Inputs[0]; input.Status != graph.Partial || !strings.Contains(input.Problems[0].Message, "a bug") {
		t.Errorf("the input is %+v", input)
	}
}
