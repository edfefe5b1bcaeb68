package view

import (
	"crypto/sha256"
	"encoding/hex"

	"taskdump/graph"
)

// A Text is a kind of free text that a program puts into its dumps. Unlike the names in its code,
// such text can hold its users' data.
type Text string

// The kinds of free text.
const (
	TaskName Text = "name"
	Labels   Text = "labels"
	Message  Text = "message"
	TestCase Text = "case"
	User     Text = "user"
)

// StandIn returns what replaces text in a redacted report. It is the same in every report.
func StandIn(kind Text, text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(kind) + "-" + hex.EncodeToString(sum[:3])
}

// Redacts reports whether the report is to be redacted.
func (v *View) Redacts() bool { return v.options.Redact }

// Quote returns free text as the report may show it. All such text must pass through here.
func (v *View) Quote(kind Text, text string) string {
	if !v.options.Redact || text == "" {
		return text
	}
	return StandIn(kind, text)
}

// QuoteName is [View.Quote] for the name of a task of Now. The serial is -1 if the stem is all of it.
func (v *View) QuoteName(task graph.Task) (stem string, serial int) {
	if !v.options.Redact {
		serial, _ = task.Name.Serial()
		return v.Symbols.String(task.Name.Stem), serial
	}
	kind := TaskName
	if v.Now.Groups[task.Group].Kind == graph.Goroutine {
		kind = Labels
	}
	// The number goes too: it may be an account's.
	return v.Quote(kind, v.Symbols.Name(task.Name)), -1
}
