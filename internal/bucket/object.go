package bucket

import (
	"bytes"
	"context"
	"io"
)

// OpenObject streams the one object or file at a location.
func OpenObject(ctx context.Context, location string) (io.ReadCloser, error) {
	parent, key := Split(location)
	store, err := Open(parent)
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, key)
}

// WriteObject gives the one object or file at a location what fill writes, whole or not at all.
func WriteObject(ctx context.Context, location string, fill func(io.Writer) error) error {
	parent, key := Split(location)
	store, err := Open(parent)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := fill(&content); err != nil {
		return err
	}
	return store.Put(ctx, key, io.NewSectionReader(bytes.NewReader(content.Bytes()), 0, int64(content.Len())))
}
