package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"taskdump/internal/server/refusal"
	"taskdump/report"
	"taskdump/report/render"
)

const (
	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
)

// Refuse writes a refusal as JSON, or as a line of text for a client that prefers that.
func Refuse(w http.ResponseWriter, r *http.Request, refused *refusal.Error) {
	if wantsText(r) {
		Write(w, refused.Status, textType, fmt.Appendln(nil, "taskdump:", render.Plain(refused.Message)))
	} else {
		_ = writeJSON(w, refused.Status, Failure{refused.Message}) // A string always has a JSON form.
	}
}

// wantsText reports whether Accept puts text/plain above JSON.
func wantsText(r *http.Request) bool {
	quality := map[string]float64{}
	for choice := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		kind, parameters, _ := mime.ParseMediaType(choice) // A malformed choice is no choice.
		quality[kind] = 1
		if q, err := strconv.ParseFloat(parameters["q"], 64); err == nil {
			quality[kind] = q
		}
	}
	return quality["text/plain"] > quality[jsonType]
}

// writeText ends with the link, where the eye and "tail -1" find it.
func writeText(w http.ResponseWriter, status int, r *report.Report, link string) error {
	var text bytes.Buffer
	if err := render.Text(&text, r, render.TextOptions{}); err != nil {
		return err
	}
	Write(w, status, textType, fmt.Appendf(text.Bytes(), "\n%s\n", link))
	return nil
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		Write(w, status, jsonType, append(text, '\n'))
	}
	return err
}

// Write sends a whole answer.
func Write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // A client that has gone cannot be told.
}
