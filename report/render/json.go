// Package render writes a report for people or for programs.
package render

import (
	"encoding/json"
	"io"

	"taskdump/report"
)

// JSON writes the report in the form that docs/report.md describes.
func JSON(w io.Writer, r *report.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
