package watch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"taskdump/internal/checksum"
	"taskdump/report"
	"taskdump/report/render"
)

// What lies in the folder of an incident.
const (
	recordFile       = "incident.json"
	jsonFile         = "report.json"
	htmlFile         = "report.html"
	dumpsFolder      = "dumps" // those that the report was made of
	otherDumpsFolder = "other-dumps"
)

const recordVersion = 1

// A record is the content of incident.json.
type record struct {
	Version int       `json:"version"`
	Service string    `json:"service"`
	Release string    `json:"release,omitempty"`
	Target  string    `json:"target"` // whose dumps these are
	Time    time.Time `json:"time"`
	Cause   cause     `json:"cause"`
	Faults  []*fault  `json:"faults,omitempty"` // those that these dumps were the first to show

	AwaitsUpload bool   `json:"awaits_upload,omitzero"`
	Link         string `json:"link,omitempty"` // of the report on the server
}

// An incident is a folder with a record, reports and dumps. One without faults is only kept, and nobody is told of it.
type incident struct {
	record
	name   string
	parent string // incidentsFolder or keptFolder

	unsaved     files // all but the record, until the folder is written
	size        int64 // on the disk
	changed     bool  // the record has, since it was written
	uploadTries int
	nextUpload  time.Time
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

func newIncident(parent string, t Target, why cause, subject string, evidence files) *incident {
	now := time.Now().UTC()
	name := now.Format("20060102T150405Z") + "-" + strings.Trim(notInNames.ReplaceAllString(strings.ToLower(t.Service+"-"+subject), "-"), "-")
	return &incident{
		record: record{Version: recordVersion, Service: t.Service, Release: t.Release, Target: t.Name(), Time: now, Cause: why},
		name:   name, parent: parent, unsaved: evidence,
	}
}

func (i *incident) isFiring() bool { return slices.ContainsFunc(i.Faults, (*fault).isFiring) }

func (r *record) encode() []byte {
	text, _ := json.MarshalIndent(r, "", "  ") // Every field can be encoded.
	return append(checksum.Seal(text), '\n')
}

func readRecord(folder string) (r record, err error) {
	text, err := os.ReadFile(filepath.Join(folder, recordFile))
	if err != nil {
		return r, err
	}
	if err := errors.Join(checksum.Verify(text), json.Unmarshal(text, &r)); err != nil {
		return r, fmt.Errorf("%s: %w", recordFile, err)
	}
	if r.Version != recordVersion || slices.Contains(r.Faults, nil) {
		return r, fmt.Errorf("%s is not of version %d", recordFile, recordVersion)
	}
	return r, nil
}

func (f files) addReports(r *report.Report) error {
	var asJSON, asHTML bytes.Buffer
	err := errors.Join(render.JSON(&asJSON, r), render.HTML(&asHTML, r))
	f[jsonFile], f[htmlFile] = asJSON.Bytes(), asHTML.Bytes()
	return err
}

// shed drops a folder, and reports whether there was one.
func (f files) shed(folder string) bool {
	before := len(f)
	maps.DeleteFunc(f, func(name string, _ []byte) bool { return strings.HasPrefix(name, folder+"/") })
	return len(f) < before
}

// readFiles returns the file or the folder of that name within an incident's folder.
func readFiles(folder, name string) (files, error) {
	content, within := files{}, os.DirFS(folder)
	err := fs.WalkDir(within, name, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content[path], err = fs.ReadFile(within, path)
		}
		return err
	})
	return content, err
}
