package intake

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"taskdump/graph"
	"taskdump/internal/server/codec"
	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
	"taskdump/parse"
)

const (
	maxTag   = 200  // bytes, and the same for an idempotency key
	maxName  = 4096 // bytes
	maxParts = 100_000
)

// An upload is the files and tags in one request.
type upload struct {
	name     string // of a raw body
	encoding string
	boundary string // empty unless the body claims to be multipart
	asForm   bool   // it has curl's default type
	most     int64
	isReport bool   // the client has analysed its dumps itself
	settings string // the digest of those with which it did

	tags           store.Tags
	key            string
	digest         *xxhash.Digest
	lostLineBreaks bool
	err            atomic.Pointer[refusal.Error] // the first flaw in the encoding or the form
}

// newUpload checks all that can be checked before the client is told to send the body.
func newUpload(r *http.Request, most int64) (*upload, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, refusal.New(http.StatusBadRequest, "the query is malformed: %v; percent-encode its values", err)
	}
	u := &upload{
		name:     cmp.Or(query.Get("name"), "upload"),
		encoding: strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ", ")),
		most:     most,
		settings: query.Get("settings"),
		key:      r.Header.Get("Idempotency-Key"),
		digest:   xxhash.New(),
	}
	kind, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // Any other type is a raw body.
	u.isReport = kind == codec.MediaType
	if u.asForm = kind == "application/x-www-form-urlencoded"; strings.HasPrefix(kind, "multipart/") {
		u.boundary = parameters["boundary"]
	}
	switch {
	case r.ContentLength > most:
		return nil, tooLarge(most)
	case decoders[u.encoding] == nil:
		return nil, refusal.New(http.StatusUnsupportedMediaType, "Content-Encoding must be gzip or zstd, not %q", u.encoding)
	}
	return u, cmp.Or(checkText("Idempotency-Key", u.key, maxTag), checkText("name", u.name, maxName),
		u.setTag("service", query.Get("service")), u.setTag("incident", query.Get("incident")), u.setTag("release", query.Get("release")))
}

func checkText(what, text string, most int) error {
	if len(text) > most || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return refusal.New(http.StatusBadRequest, "%s must be one line of UTF-8 text, of at most %d bytes", what, most)
	}
	return nil
}

func (u *upload) setTag(name, value string) error {
	tag := map[string]*string{"service": &u.tags.Service, "incident": &u.tags.Incident, "release": &u.tags.Release}[name]
	*tag = cmp.Or(strings.TrimSpace(value), *tag)
	return checkText(name, *tag, maxTag)
}

// parse reads the body to its end. What it returns counts only if [upload.failure] is nil.
func (u *upload) parse(ctx context.Context, sent io.Reader) (incident *graph.Incident, err error) {
	decoded, err := u.open(sent)
	if err != nil {
		return nil, err
	}
	const peekSize = 64 << 10
	content := bufio.NewReaderSize(decoded, peekSize)
	start, _ := content.Peek(peekSize) // An error is noted by noteFailures.
	if u.boundary == "" || !bytes.HasPrefix(start, []byte("--"+u.boundary)) && !bytes.Contains(start, []byte("\n--"+u.boundary)) {
		u.lostLineBreaks = u.asForm && len(start) > 100 && !bytes.Contains(start, []byte("\n"))
		u.offer(parse.File{Path: u.name}, content, func(_ parse.File, file io.Reader) bool {
			incident, err = parse.Reader(ctx, u.name, file)
			return err == nil
		})
		return incident, err
	}
	// A plain EOF within a part's headers would pass for the end of the form.
	cut := readerFunc(func([]byte) (int, error) { return 0, io.ErrUnexpectedEOF })
	form := multipart.NewReader(io.MultiReader(content, strings.NewReader("\r\n"), cut), u.boundary)
	return parse.Files(ctx, func(yield func(parse.File, io.Reader) bool) {
		if u.parts(form, yield) {
			_, _ = io.Copy(io.Discard, content) // The end holds the encoding's checksum.
		}
	})
}

func (u *upload) parts(form *multipart.Reader, yield func(parse.File, io.Reader) bool) (whole bool) {
	const flaw = "the multipart body is cut or malformed; send it again, as curl -F does"
	for count := 0; ; count++ {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a form that is cut.
			return true
		} else if err == nil && count == maxParts {
			err = refusal.New(http.StatusRequestEntityTooLarge, "the form has more than %d parts; send an archive", maxParts)
		}
		if err != nil {
			u.fail(flaw, err)
			return false
		}
		// Part.FileName would drop the folders, which tell one process from another.
		_, about, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		content := u.noteFailures(flaw, part)
		switch field, name := about["name"], about["filename"]; {
		case name == "" && (field == "service" || field == "incident" || field == "release"):
			value, _ := io.ReadAll(io.LimitReader(content, maxName)) // An error is noted by noteFailures.
			u.fail(flaw, u.setTag(field, string(value)))
		case max(len(name), len(field), len(about["folder"])) > maxName:
			u.fail(flaw, refusal.New(http.StatusBadRequest, "a file's name is longer than %d bytes; shorten it", maxName))
		case !u.offer(parse.File{Path: cmp.Or(name, field, u.name), Folder: about["folder"], Found: about["found"] == "true"}, content, yield):
			return false
		}
		if u.failure() != nil {
			return false
		}
	}
}

// offer yields one file, and hashes all of it, however little the parser wanted.
func (u *upload) offer(file parse.File, content io.Reader, yield func(parse.File, io.Reader) bool) bool {
	if u.key != "" {
		_, _ = fmt.Fprintf(u.digest, "%q", file.Path) // A hash takes all that it is given.
		content = io.TeeReader(content, u.digest)
	}
	if !yield(file, content) {
		return false
	}
	_, err := io.Copy(io.Discard, content)
	return err == nil
}

// retry identifies the upload by its files and tags, so a retry may use another boundary or encoding.
func (u *upload) retry() store.Retry {
	return store.Retry{Key: u.key, Digest: xxhash.Sum64(fmt.Appendf(u.digest.Sum(nil), "%q%q%s", u.tags.Service, u.tags.Incident, u.tags.Release))}
}

// noteFailures notes a failure of r, which the parser would take for the end of a cut file.
func (u *upload) noteFailures(flaw string, r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := u.failure(); err != nil {
			return 0, err
		}
		n, err := r.Read(p)
		if err != io.EOF {
			u.fail(flaw, err)
		}
		return n, err
	})
}

func (u *upload) fail(flaw string, err error) {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		u.err.CompareAndSwap(nil, refused)
	} else if err != nil {
		// A library's message can quote the upload, so it is left out.
		u.err.CompareAndSwap(nil, &refusal.Error{Status: http.StatusBadRequest, Message: flaw})
	}
}

func (u *upload) failure() error {
	if err := u.err.Load(); err != nil {
		return err
	}
	return nil
}
