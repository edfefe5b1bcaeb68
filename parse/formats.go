package parse

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"taskdump/graph"
	"taskdump/parse/internal/coroutines"
	"taskdump/parse/internal/jfr"
	"taskdump/parse/internal/pprof"
	"taskdump/parse/internal/pprof/protobuf"
	"taskdump/parse/internal/stream"
	"taskdump/parse/internal/text"
	"taskdump/parse/internal/threads"
	"taskdump/parse/internal/trace"
	"taskdump/parse/memory"
)

// wholeFormats are the formats that fill a file, and are told by its first bytes.
var wholeFormats = []struct {
	is   func(head []byte) bool
	read func(io.Reader) ([]*graph.Dump, error)
}{
	{jfr.Is, jfr.Read},
	{trace.Is, trace.Read},
	{memory.Is, memory.Read},
	{isUnbrokenJSON, readJSONAndText},
	{protobuf.Is, protobuf.Read},
}

// lineFormats returns the formats that can lie anywhere in a text.
func lineFormats() []text.Format {
	json := text.JSON([]string{"threadDump", "threads"}, threads.IsJSON, threads.ReadJSON)
	return slices.Concat(pprof.Formats, threads.Formats, coroutines.Formats, []text.Format{json})
}

// isUnbrokenJSON leaves a copy from a terminal to the text scanner, which joins its lines.
func isUnbrokenJSON(head []byte) bool {
	return threads.IsJSON(head) && !text.HardWrapped(head, lineFormats())
}

// readJSONAndText also reads the text dumps that follow a JSON one, as they do after "cat *".
func readJSONAndText(r io.Reader) ([]*graph.Dump, error) {
	var rest spill
	dumps, err := threads.SplitJSON(r, &rest)
	if err != nil || len(bytes.TrimSpace(rest.kept)) == 0 {
		return dumps, err
	}
	more, err := text.Read(bytes.NewReader(rest.kept), lineFormats()...)
	return append(dumps, more...), cmp.Or(rest.err, err)
}

// A spill keeps the first maxSpill bytes that are written to it.
type spill struct {
	kept []byte
	err  error
}

const maxSpill = 64 << 20

func (s *spill) Write(p []byte) (int, error) {
	if s.err == nil && len(s.kept)+len(p) > maxSpill {
		s.err = fmt.Errorf("past a limit: more than %d MiB of text follows a JSON dump; save the two apart", maxSpill>>20)
	}
	if s.err != nil {
		return 0, s.err
	}
	s.kept = append(s.kept, p...)
	return len(p), nil
}

// decode returns the dumps in a file. If there are none, the error says why.
func decode(content *stream.Reader) (found []text.Found, err error) {
	// Files are read in goroutines of this package's own, where no caller could recover.
	defer func() {
		if cause := recover(); cause != nil {
			found, err = nil, fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	head := content.Head()
	if len(head) == 0 {
		return nil, notDump("the file is empty")
	}
	for _, format := range wholeFormats {
		if !format.is(head) {
			continue
		}
		dumps, err := format.read(content)
		found = make([]text.Found, len(dumps))
		for i, dump := range dumps {
			found[i].Dump = dump
		}
		return orElse(found, err, "not a dump: it is a profile or document of another kind")
	}
	if reason := notText(head); reason != "" {
		return nil, unread{reason}
	}
	found, err = text.Scan(content, lineFormats())
	return orElse(found, err, "not a dump: no goroutine, thread or coroutine stacks were found in it")
}

func orElse(found []text.Found, err error, reason notDump) ([]text.Found, error) {
	if len(found) == 0 && err == nil {
		return nil, reason
	}
	return found, err
}
