// Package unpack takes off whatever is packed around an input: compression, archives, the headers
// of an HTTP response, and a byte order mark. It tells them by content and writes nothing to disk.
package unpack

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"taskdump/parse/internal/stream"
)

// A File is an input with nothing packed around it, or the news that one could not be reached.
type File struct {
	Path    string // an archive is a folder in it
	Member  bool   // it is inside an archive
	Content *stream.Reader
	Err     error // why there is no Content
}

// Walk calls visit for each file that r is or holds. Content is valid only during the call.
func Walk(ctx context.Context, name string, r io.Reader, visit func(File)) {
	w := walker{ctx: ctx, visit: visit}
	w.seekable, _ = r.(io.ReaderAt)
	if seeker, ok := r.(io.Seeker); ok && w.seekable != nil {
		w.size = sizeFromStart(seeker)
	}
	w.open(File{Path: name}, w.budget.packed(r), 0)
}

// sizeFromStart returns the size of a file that is at its start, and zero for a pipe.
func sizeFromStart(file io.Seeker) int64 {
	if at, err := file.Seek(0, io.SeekCurrent); err != nil || at != 0 {
		return 0
	}
	size, _ := file.Seek(0, io.SeekEnd) // It is zero on failure.
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return 0
	}
	return size
}

type walker struct {
	ctx    context.Context
	visit  func(File)
	budget budget

	seekable io.ReaderAt // the outermost file
	size     int64       // its size, or zero if it cannot seek
}

// A layer takes one kind of packing off content. Its error is a failure that no file has reported.
type layer func(w *walker, file File, content *stream.Reader, depth int) error

func layerOf(head []byte) layer {
	const tarMagicAt = 257
	has := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case has("\x1f\x8b\x08"):
		return (*walker).gzip
	case has("\x28\xb5\x2f\xfd"), has("\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame.
		return (*walker).zstd
	case has(zipMember), has(zipEnd):
		return (*walker).zip
	case len(head) > tarMagicAt && (bytes.HasPrefix(head[tarMagicAt:], []byte("ustar\x00")) || bytes.HasPrefix(head[tarMagicAt:], []byte("ustar  \x00"))):
		return (*walker).tar
	case has("\xef\xbb\xbf"), has("\xff\xfe"), has("\xfe\xff"):
		return (*walker).decode
	case httpHeaderLength(head) > 0:
		return (*walker).httpBody
	}
	return nil
}

func (w *walker) open(file File, r io.Reader, depth int) {
	content := stream.Open(w.ctx, r)
	defer content.Close()
	switch unwrap := layerOf(content.Head()); {
	case unwrap == nil:
		file.Content = content
	case depth == MaxDepth:
		file.Err = errTooDeep
	default:
		if file.Err = unwrap(w, file, content, depth+1); file.Err == nil {
			return
		}
		if w.ctx.Err() == nil {
			file.Err = cmp.Or(content.Err(), file.Err)
		}
	}
	w.visit(file)
}

func (w *walker) gzip(file File, content *stream.Reader, depth int) error {
	r, err := gzip.NewReader(content.Faithful())
	if err != nil {
		return damaged("gzip stream", err)
	}
	w.open(file, w.budget.expanded("gzip stream", gzipMembers{r}), depth)
	return nil
}

// gzipMembers ignores what follows the last member, such as padding, as gzip itself does.
type gzipMembers struct{ *gzip.Reader }

func (g gzipMembers) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if errors.Is(err, gzip.ErrHeader) {
		err = io.EOF
	}
	return n, err
}

func (w *walker) zstd(file File, content *stream.Reader, depth int) error {
	// With one decoder the library starts no goroutine, so there is nothing to close.
	r, err := zstd.NewReader(content.Faithful(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxZstdWindow))
	if err != nil {
		return damaged("zstd stream", err)
	}
	w.open(file, w.budget.expanded("zstd stream", r), depth)
	return nil
}

func (w *walker) decode(file File, content *stream.Reader, depth int) error {
	w.open(file, transform.NewReader(content.Faithful(), unicode.BOMOverride(transform.Nop)), depth)
	return nil
}

// httpHeaderLength returns the length of the status line and headers that "curl -i" saves, or zero.
func httpHeaderLength(head []byte) int {
	if !bytes.HasPrefix(head, []byte("HTTP/")) {
		return 0
	}
	length := 0
	for line := range bytes.Lines(head) {
		switch first := length == 0; {
		case len(bytes.TrimSpace(line)) == 0:
			return length + len(line)
		case !first && !bytes.Contains(line, []byte(": ")):
			return 0
		}
		length += len(line)
	}
	return 0
}

func (w *walker) httpBody(file File, content *stream.Reader, depth int) error {
	if _, err := io.CopyN(io.Discard, content, int64(httpHeaderLength(content.Head()))); err != nil {
		return err
	}
	w.open(file, content.Faithful(), depth)
	return nil
}

func (w *walker) tar(file File, content *stream.Reader, depth int) error {
	archive := tar.NewReader(content.Faithful())
	for members := 0; ; {
		header, err := archive.Next()
		switch {
		case err == io.EOF && members == 0:
			return ErrEmptyArchive
		case err == io.EOF:
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return damaged("tar archive", err)
		case header.FileInfo().Mode().IsRegular() && header.Typeflag != tar.TypeLink && header.Typeflag != tar.TypeXGlobalHeader:
			members++
			if err := w.member(file, header.Name, w.budget.expanded("tar archive", archive), depth); err != nil {
				return err
			}
		}
	}
}

// member visits one file of an archive. An error means that the archive must be given up.
func (w *walker) member(archive File, name string, r io.Reader, depth int) error {
	if err := cmp.Or(w.ctx.Err(), w.budget.addMember()); err != nil {
		return err
	}
	w.open(File{Path: archive.Path + path.Clean("/"+name), Member: true}, r, depth)
	return w.ctx.Err()
}
