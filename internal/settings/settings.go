// Package settings is the options of an analysis in a form that can be sent, so that a client can
// analyse as its server would.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"taskdump/report"
	"taskdump/report/catalog"
)

// Analysis is --catalog, --app and --redact.
type Analysis struct {
	Catalogs []Catalog `json:"catalogs,omitempty"`
	App      []string  `json:"app,omitempty"`
	Redact   bool      `json:"redact"`
}

// A Catalog is the content of a catalog file.
type Catalog struct {
	File string `json:"-"` // for errors; a server does not tell its paths
	YAML []byte `json:"yaml"`
}

// Options checks the settings and decodes the catalogs.
func (a Analysis) Options() (options report.Options, err error) {
	var known *catalog.Catalog
	for i, c := range a.Catalogs {
		if known, err = known.With(cmp.Or(c.File, fmt.Sprint("catalog ", i+1)), c.YAML); err != nil {
			return report.Options{}, err
		}
	}
	if slices.Contains(a.App, "") {
		return report.Options{}, errors.New("--app: an empty prefix would take every function for the application's")
	}
	return report.Options{Catalog: known, App: a.App, Redact: a.Redact}, nil
}

// Digest changes with the settings, and with the form of the reports that this release makes.
func (a Analysis) Digest() string {
	text := fmt.Appendf(nil, "%d %d %q %t", report.Schema, report.IDVersion, a.App, a.Redact)
	for _, c := range a.Catalogs {
		text = fmt.Appendf(text, " %q", c.YAML)
	}
	return fmt.Sprintf("%016x", xxhash.Sum64(text))
}
