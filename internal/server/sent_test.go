package server

import (
	"bytes"
	"encoding/binary"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"taskdump/internal/server/api"
	"taskdump/internal/server/codec"
	st "taskdump/internal/server/servertest"
	"taskdump/report"
	"taskdump/report/stored"
)

const asReport = "Content-Type: " + codec.MediaType

func (s *running) sendBytes(body []byte) st.Answer {
	s.t.Helper()
	return s.post("?settings="+st.Decode[api.Settings](s.get(api.SettingsPath)).Digest, body, asReport)
}

func (s *running) send(r *report.Report) st.Answer {
	s.t.Helper()
	return s.sendBytes(st.Must(codec.EncodeUpload(r)))
}

func deadlockReport(t *testing.T, redact bool) *report.Report {
	return st.Analyze(t, report.Options{Detail: true, Redact: redact}, st.Fixture("jvm25-deadlock-jstack"))
}

func TestASentReportIsValidated(t *testing.T) {
	s := start(t)
	for cause, spoil := range map[string]func(*report.Report){
		"schema 99":         func(r *report.Report) { r.Schema = 99 },
		"id is malformed":   func(r *report.Report) { r.Findings[0].ID = "../../signout" },
		"kind is unknown":   func(r *report.Report) { r.Findings[0].Kind = `leak",x="1` },
		"rule is malformed": func(r *report.Report) { r.Findings[0].Rule = "x; rm -r ." },
		"state is unknown":  func(r *report.Report) { r.Processes[0].Groups[0].State = "hidden" },
		"index is out of":   func(r *report.Report) { r.Processes[0].Detail.Stacks[0].Group = 1000 },
		"count is out of":   func(r *report.Report) { r.Processes[0].Snapshots[0].Tasks = -1 },
		"differ in length":  func(r *report.Report) { r.Processes[0].Detail.Tasks.Serial = nil },
		"has a baseline":    func(r *report.Report) { r.Findings[0].Known = true },
		"or mutes":          func(r *report.Report) { r.Findings[0].Muted = "why" },
		"is merged":         func(r *report.Report) { r.Fleet = &report.Fleet{} },
		"is not redacted":   func(r *report.Report) { r.Redacted = true },
	} {
		r := deadlockReport(t, false)
		spoil(r)
		s.send(r).Want(t, http.StatusBadRequest, cause)
	}
	whole := st.Must(codec.EncodeUpload(deadlockReport(t, false)))
	for _, body := range [][]byte{nil, st.Deadlock(), whole[:100], whole[:len(whole)-1], append(bytes.Clone(whole), 0), binary.AppendUvarint(nil, 1<<63)} {
		s.sendBytes(body).Want(t, http.StatusBadRequest, "not the report")
	}
	s.post("?settings=other", whole, asReport).Want(t, http.StatusPreconditionFailed)
	s.wantStored(0)
	s.sendBytes(whole).Want(t, http.StatusCreated)
}

func TestARedactingServerKeepsOnlyWhatIsRedacted(t *testing.T) {
	s := start(t, func(c *Config) { c.Analysis.Redact = true })
	s.send(deadlockReport(t, false)).Want(t, http.StatusBadRequest, "not redacted")
	s.send(deadlockReport(t, true)).Want(t, http.StatusCreated, "deadlock")
}

func TestASentReportCannotFillTheMemory(t *testing.T) {
	s := start(t, func(c *Config) { c.Limits.Memory = 64 << 20 })
	const findings = 20 << 20 // Each would take hundreds of bytes.
	text := `{"findings": [` + strings.Repeat("{},", findings) + `{}]}`
	s.sendBytes(append(binary.AppendUvarint(nil, uint64(len(text))), text...)).Want(t, http.StatusRequestEntityTooLarge, "--max-memory")
}

// eachField calls change with every field under value, in the first item of each list.
func eachField(value reflect.Value, change func(reflect.Value)) {
	if !value.CanSet() {
		return
	}
	change(value)
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			eachField(value.Elem(), change)
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			eachField(field, change)
		}
	case reflect.Slice:
		if value.Len() > 0 {
			eachField(value.Index(0), change)
		}
	}
}

// It goes by reflection, so that a field that is added to the report is tried too.
func TestWhateverIsAcceptedIsShownAsText(t *testing.T) {
	const hostile = "\"'></script><img/src=x>\x1b[2J\u202e"
	s := start(t)
	r := st.Analyze(t, report.Options{Detail: true}, st.Fixture("jvm21-pinned-carriers"), st.Fixture("jvm21-pinned-jfr"))
	first, recorded := &r.Processes[0], r.Processes[len(r.Processes)-1]
	first.Recordings, first.Detail.Pins, first.Detail.Recorded = recorded.Recordings, recorded.Detail.Pins, []report.RecordedWait{{State: "blocked", Frames: []int{0}}}
	first.Detail.Stacks[0].Labels, r.Findings[0].Growth = []report.Labels{{Tasks: 1}}, &report.Growth{Counts: []int{1, 2}}
	r.Findings[0].Source = &report.Source{File: "a.go", FirstLine: 1, Lines: []string{"package a"}}
	// Text stays as it is set, if it is accepted, so that the last pages have it in every field.
	accepted := 0
	try := func(field reflect.Value, value any) {
		before := reflect.ValueOf(field.Interface())
		field.Set(reflect.ValueOf(value).Convert(field.Type()))
		valid := stored.Validate(r) == nil && r.Findings[0].Muted == "" // The server refuses mutes.
		if valid && field.Kind() != reflect.String {
			if body, err := codec.EncodeUpload(r); err == nil {
				accepted += s.showsAsText(s.sendBytes(body))
			}
		}
		if !valid || field.Kind() != reflect.String {
			field.Set(before)
		}
	}
	eachField(reflect.ValueOf(r).Elem(), func(field reflect.Value) {
		switch kind := field.Kind(); {
		case kind == reflect.String:
			try(field, hostile)
		case field.CanInt() || field.CanFloat():
			try(field, -1<<30)
		case (kind == reflect.Slice || kind == reflect.Pointer) && !field.IsNil():
			try(field, reflect.Zero(field.Type()).Interface())
		}
	})
	if s.showsAsText(s.send(r).Want(t, http.StatusCreated, "img/src")); accepted == 0 {
		t.Error("nothing was accepted")
	}
}

// showsAsText opens all that shows an upload, and returns 1; or 0 if the upload was refused.
func (s *running) showsAsText(answer st.Answer) int {
	s.t.Helper()
	if answer.Status == http.StatusBadRequest || answer.Status == http.StatusUnprocessableEntity {
		return 0
	}
	created := st.Decode[api.Created](answer.Want(s.t, http.StatusCreated))
	pages := []st.Answer{s.get("/", html), s.get("/r/" + created.ID), s.get("/metrics"), s.get("/history", html)}
	for _, f := range created.Findings {
		pages = append(pages, s.get("/findings/"+f.ID, html))
	}
	for i, page := range append(pages, s.get(reports+"/"+created.ID, "Accept: text/plain")) {
		text := string(page.Want(s.t, http.StatusOK).Body)
		if strings.ContainsAny(text, "\x1b\u202e") || i < len(pages) && strings.Contains(text, "<img/src") {
			s.t.Fatalf("answer %d has the text raw", i)
		}
	}
	return 1
}
