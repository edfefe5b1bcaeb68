package render

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"taskdump/report"
	"taskdump/report/dig"
)

// JSON writes the report in the form that docs/report.md describes. That has no [report.Detail].
func JSON(w io.Writer, r *report.Report) error {
	return writeJSON(w, r.WithoutDetail())
}

// TasksJSON writes a listing in the form that docs/commands.md describes.
func TasksJSON(w io.Writer, l *dig.Listing) error { return writeJSON(w, l) }

// DiffJSON writes a comparison in the form that docs/commands.md describes.
func DiffJSON(w io.Writer, d *dig.Diff) error { return writeJSON(w, d) }

// writeJSON streams, where encoding/json would hold the text of a fleet's report twice over.
func writeJSON[T report.Report | dig.Listing | dig.Diff | sarifLog](w io.Writer, value *T) error {
	encoder := jsontext.NewEncoder(jsonEscaper{w}, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	return jsonv2.MarshalEncode(encoder, value)
}

// A jsonEscaper escapes what JSON allows in a string but a terminal would act on, such as the C1
// controls. An encoder writes each string in one piece, so no character is split.
type jsonEscaper struct{ io.Writer }

func (e jsonEscaper) Write(text []byte) (int, error) {
	for rest := text; ; {
		at := bytes.IndexFunc(rest, func(r rune) bool { return r > '~' && invisible(r) })
		if at < 0 {
			_, err := e.Writer.Write(rest)
			return len(text), err
		}
		r, size := utf8.DecodeRune(rest[at:])
		escaped := slices.Clip(rest[:at])
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		if _, err := e.Writer.Write(escaped); err != nil {
			return 0, err
		}
		rest = rest[at+size:]
	}
}
