package view

import (
	"taskdump/graph"
	"taskdump/report/internal/redact"
)

// The kinds of free text that [View.Quote] takes.
const (
	TaskName = redact.TaskName
	Labels   = redact.Labels
	Message  = redact.Message
	TestCase = redact.TestCase
)

// Redacts reports whether the report is to be redacted.
func (v *View) Redacts() bool { return v.options.Redact }

// Quote returns free text as the report may show it. All such text must pass through here, and in
// a repeatable order, since that numbers the stand-ins.
func (v *View) Quote(kind redact.Kind, text string) string {
	if v.options.Redact {
		return v.standIns.For(kind, text)
	}
	return redact.Credentials(text)
}

// QuoteName is [View.Quote] for the name of a task of Now. The serial is -1 if the stem is all of it.
func (v *View) QuoteName(task graph.Task) (stem string, serial int) {
	kind, name := TaskName, v.Symbols.Name(task.Name)
	if v.Now.Groups[task.Group].Kind == graph.Goroutine {
		kind = Labels
	}
	// The number goes too: it may be an account's.
	if quoted := v.Quote(kind, name); v.options.Redact || quoted != name {
		return quoted, -1
	}
	serial, _ = task.Name.Serial()
	return v.Symbols.String(task.Name.Stem), serial
}
