package batchtest

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Nights returns real dumps of several occasions. The names are:
//
//	nights-fixed       two nights of three services: stock's pin is fixed in v8, and checkout's leak goes from 80 to 324
//	nights-slow-leak   one process that has 33, 37, 41, 45, 49 and 53 goroutines in main.renewLease
//	nights-cut         a leak, and then a dump that is cut before it
//	restart-is-no-fix  before/ has a full pool; after/ is the same program, just started and without a request
func Nights(t testing.TB, name string) Files {
	t.Helper()
	packed, err := os.ReadFile(Module("internal/batch/batchtest/testdata/nights.zip.zst"))
	Must(t, err)
	content, err := zstd.DecodeTo(nil, packed)
	Must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	Must(t, err)
	files := Files{}
	for _, member := range archive.File {
		if path, ok := strings.CutPrefix(member.Name, name+"/"); ok {
			dump, err := fs.ReadFile(archive, member.Name)
			Must(t, err)
			for _, replica := range []string{"-a/", "-b/", "-c/"} {
				if name == "nights-fixed" || replica == "-a/" {
					files[strings.Replace(path, "-a/", replica, 1)] = dump
				}
			}
		}
	}
	return files
}

// Moved returns the files whose paths begin with from, with to in its place.
func (files Files) Moved(from, to string) Files {
	moved := Files{}
	for path, content := range files {
		if rest, ok := strings.CutPrefix(path, from); ok {
			moved[to+rest] = content
		}
	}
	return moved
}
