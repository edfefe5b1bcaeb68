package text

import (
	"taskdump/graph"
	"taskdump/parse/internal/stream"
)

// Found is a dump, and who wrote it.
type Found struct {
	*graph.Dump
	Writer string // the pod or program, if a log holds the dumps of several
}

// Scan returns the dumps of the given formats that content holds.
func Scan(content *stream.Reader, formats []Format) ([]Found, error) {
	dumps, err := Read(content, formats...)
	found := make([]Found, len(dumps))
	for i, dump := range dumps {
		found[i].Dump = dump
	}
	return found, err
}
