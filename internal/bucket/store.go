// Package bucket gives a local folder and a prefix in an S3 bucket one shape: a [Store] of objects
// that can be listed, streamed and replaced atomically.
package bucket

import (
	"context"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"strings"
)

// A Store is the objects under a folder or a prefix. Keys are relative to it, with forward slashes.
// It is safe for concurrent use.
type Store interface {
	// List yields every object whose key begins with folder, which is empty or ends in a slash, in
	// no particular order. An error ends the listing, which is then incomplete.
	List(ctx context.Context, folder string) iter.Seq2[Object, error]
	// Open streams an object. If there is none, the error is [io/fs.ErrNotExist].
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// Put creates or replaces an object, whole or not at all.
	Put(ctx context.Context, key string, content *io.SectionReader) error
	// Delete removes an object, if there is one.
	Delete(ctx context.Context, key string) error
	// String returns the absolute path or the URL.
	String() string
}

// An Object is one entry of a listing.
type Object struct {
	Key     string
	Version string // changes when the content does
	Err     error  // why it cannot be read, if the listing shows that already
}

// ErrNotFile is the [Object.Err] of an entry that has no content to read.
var ErrNotFile = errors.New("it is a link to a folder or to nothing, a pipe, a socket or a device")

// IsURL reports whether a location is in a bucket.
func IsURL(location string) bool { return strings.HasPrefix(location, scheme) }

// Open returns the store at a path or an s3://bucket/prefix URL. It does not check that it exists.
func Open(location string) (Store, error) {
	switch {
	case IsURL(location):
		return openS3(location)
	case strings.Contains(location, "://"):
		return nil, errors.New(location + ": only folders and s3:// are read; for another S3-compatible service, set AWS_ENDPOINT_URL")
	}
	absolute, err := filepath.Abs(location)
	return folder(absolute), err
}

// Split parts the location of one object into that of its store, and its key.
func Split(location string) (store, key string) {
	if !IsURL(location) {
		return filepath.Dir(location), filepath.Base(location)
	}
	i := strings.LastIndexByte(location, '/')
	if i < len(scheme) {
		return location, ""
	}
	return location[:i+1], location[i+1:]
}

// Within returns what the keys of outer begin with if they lie in inner.
func Within(outer, inner Store) (prefix string, ok bool) {
	canonical := func(s Store) string {
		name := s.String()
		if local, ok := s.(folder); ok {
			name = filepath.ToSlash(resolve(string(local)))
		}
		return strings.TrimSuffix(name, "/") + "/"
	}
	return strings.CutPrefix(canonical(inner), canonical(outer))
}

// resolve follows the links in as much of a path as exists.
func resolve(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolve(parent), filepath.Base(name))
	}
	return name
}
