package upload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"os"
	"strconv"

	"github.com/klauspost/compress/zstd"
)

// A content writes the same bytes each time it is asked.
type content interface{ copyTo(io.Writer) error }

// A file is sent up to the size that it had at first, so a log that grows is the same in a retry.
type file struct {
	path string
	size int64
}

func pin(path string) (file, error) {
	f, err := os.Open(path)
	if err != nil {
		return file{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return file{}, err
	}
	return file{path, info.Size()}, nil
}

func (f file) copyTo(w io.Writer) error {
	source, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer source.Close()
	n, err := io.CopyBuffer(w, io.LimitReader(source, f.size), make([]byte, min(f.size+1, 256<<10)))
	if err == nil && n < f.size {
		return fmt.Errorf("%s shrank while it was being sent", f.path)
	}
	return err
}

// held is a pipe's content, compressed. It stays in memory, since it can hold secrets.
type held struct{ packed bytes.Buffer }

const maxHeld = 512 << 20

func (h *held) Write(p []byte) (int, error) {
	if h.packed.Len() > maxHeld {
		return 0, errors.New("it is more than 512 MiB when compressed; save it to a file and upload that")
	}
	return h.packed.Write(p)
}

func hold(r io.Reader) (*held, error) {
	h := &held{}
	return h, compress(h, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

func holdFile(path string) (*held, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return hold(f)
}

func (h *held) copyTo(w io.Writer) error {
	r, err := zstd.NewReader(bytes.NewReader(h.packed.Bytes()))
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = r.WriteTo(w)
	return err
}

func compress(to io.Writer, write func(io.Writer) error) error {
	packer, err := zstd.NewWriter(to, zstd.WithWindowSize(1<<20)) // On dumps, a larger window gains 1%, and the fastest level no time.
	if err != nil {
		return err
	}
	if err := write(struct{ io.Writer }{packer}); err != nil {
		packer.Reset(io.Discard) // To close it would make the stream look whole.
		return err
	}
	return packer.Close()
}

// encode writes the bundle as a compressed form. The count of bytes so far goes to progress.
func (b *Bundle) encode(to io.Writer, boundary string, progress func(sent int64)) error {
	return compress(to, func(w io.Writer) error {
		form := multipart.NewWriter(&counter{Writer: w, tell: progress})
		if err := form.SetBoundary(boundary); err != nil {
			return err
		}
		for _, p := range b.parts {
			w, err := form.CreatePart(p.header())
			if err != nil {
				return err
			}
			if err := p.copyTo(w); err != nil {
				return err
			}
		}
		return form.Close()
	})
}

// header tells the server where the file stands, so that it groups files as an analysis here would.
func (p part) header() textproto.MIMEHeader {
	about := map[string]string{"name": "file", "filename": p.Path, "folder": p.Folder, "found": strconv.FormatBool(p.Found)}
	return textproto.MIMEHeader{"Content-Disposition": {mime.FormatMediaType("form-data", about)}}
}

type counter struct {
	io.Writer
	count int64
	tell  func(int64)
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.count += int64(n)
	c.tell(c.count)
	return n, err
}
