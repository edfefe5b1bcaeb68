// Package traceback reads a Go program's dump of itself. Package parse reads that too, but needs the
// libraries of every format and archive, which a test or a small program may not want.
package traceback

import (
	"bytes"
	"errors"

	"taskdump/graph"
	"taskdump/parse/internal/pprof"
	"taskdump/parse/internal/text"
)

// Read returns the process in what one call of [runtime.Stack] wrote. It has one snapshot.
func Read(stacks []byte) (*graph.Process, error) {
	dumps, err := text.Read(bytes.NewReader(stacks), pprof.Traceback)
	switch {
	case err != nil:
		return nil, err
	case len(dumps) != 1 || len(dumps[0].Snapshots) != 1:
		return nil, errors.New("the text is not one dump of goroutines")
	}
	return dumps[0].Process, nil
}
