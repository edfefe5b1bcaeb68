package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"taskdump/report"
	"taskdump/report/internal/words"
)

// MarkdownOptions adjusts [Markdown].
type MarkdownOptions struct {
	All bool // as in [TextOptions]; the result may then be too long for a ticket
}

const (
	// ticketBytes is well under Jira's limit for a field, 32,767 characters, and GitHub's 65,536.
	ticketBytes = 29_900
	// The findings, and then those that are gone, leave room for the tables and for what was not checked.
	findingsBytes = 20_000
	goneBytes     = 23_000

	ticketFrames = 12
	ticketStacks = 3
)

// Markdown writes the report for an incident ticket. It has no HTML, and whatever a dump says can
// make no link, mention, image or command in it.
func Markdown(w io.Writer, r *report.Report, options MarkdownOptions) error {
	m := markdown{text{page: &page{}, Report: r, all: options.All}, ticketBytes, new(false)}
	o := m.outline()
	m.heading(o)
	m.changesTable()
	m.findings(o)
	if m.manyProcesses() {
		m.block("### Fleet")
		m.grid(m.processes())
	}
	for i := range r.Processes {
		if p := &r.Processes[i]; p.Tasks > 0 && (!m.manyProcesses() || m.all) {
			m.process(p)
		}
	}
	m.gaps()
	m.inputs()
	if *m.cut {
		m.WriteString(prose("Some text is left out to fit a ticket (--all)"))
	}
	return m.finish(w)
}

// markdown lays out the same sentences and tables as text.
type markdown struct {
	text
	limit int // the bytes that the page may reach
	cut   *bool
}

// block writes as many lines as there is room for, of Markdown that is already safe.
func (m markdown) block(lines ...string) {
	for _, line := range lines {
		if !m.all && m.Len()+len(line) > m.limit {
			*m.cut = true
			break
		}
		m.WriteString(line + "\n")
	}
	m.gap()
}

func (m markdown) paragraph(sentence string) {
	if sentence != "" {
		m.block(prose(sentence))
	}
}

func (m markdown) heading(o outline) {
	fresh, known, _ := m.sortFindings()
	switch count := len(fresh) + len(known); {
	case o.verdict.Clear:
		m.block("## " + strings.TrimSuffix(o.verdict.Text, "."))
	case count == 0 && o.verdict.Text == "":
		m.block("## Only muted faults found")
	case count == 0:
		m.block("## No fault proved")
		m.paragraph(o.verdict.Text)
	case m.HasBaseline:
		m.block("## " + words.Count(len(fresh), "new fault") + " found")
	default:
		m.block("## " + words.Count(count, "fault") + " found")
	}
	m.paragraph(m.subject())
	if len(m.Processes) == 1 && m.Fleet == nil {
		if snapshots := m.Processes[0].Snapshots; len(snapshots) > 0 && !snapshots[len(snapshots)-1].Time.IsZero() {
			m.block("The newest dump is dated " + code(snapshots[len(snapshots)-1].Time.Format(time.DateTime)) + ".")
		}
	}
	m.paragraph(m.loss())
	if m.History.HasPast() {
		m.paragraph(m.whatChanged())
	}
	if m.HasBaseline {
		m.paragraph(m.baseline())
	}
	for _, unused := range m.UnusedMutes {
		m.paragraph(DescribeUnusedMute(unused))
	}
	if m.Redacted {
		m.block("Task names, labels, messages and home folders are replaced by stand-ins.")
	}
}

func (m markdown) findings(o outline) {
	m.limit = findingsBytes
	shown := 0
	for heading, f := range m.withHeadings(o.findings) {
		draft := m
		if draft.page = (&page{}); heading != "" {
			draft.block("## " + heading)
		}
		if draft.finding(f, shown < ticketStacks); shown > 0 && !m.all && m.Len()+draft.Len() > m.limit {
			break
		}
		m.WriteString(draft.String())
		shown++
	}
	if more := o.hidden + len(o.findings) - shown; more > 0 {
		m.WriteString(prose(moreFindings(more)) + "\n\n")
	}
	m.limit = goneBytes
	m.fixedList(o.fixed)
	m.unconfirmedList()
	var items []string
	for _, gone := range o.gone {
		items = append(items, "- "+prose(capital(string(gone.Kind))+": "+gone.Title)+" ("+code(gone.ID)+")")
	}
	if len(items) > 0 {
		m.block("### Gone since the baseline")
		m.block(items...)
	}
}

func (m markdown) finding(f *report.Finding, withStack bool) {
	status := capital(f.Severity.String())
	if excuse(f) != "" {
		status = capital(excuse(f)) + " " + f.Severity.String()
	}
	m.block("### " + prose(fmt.Sprintf("%s (%s): %s", status, f.Kind, f.Title)))
	var items []string
	for _, fact := range append([]fact{{"where", where(f)}}, m.facts(f)...) {
		if fact.text != "" {
			items = append(items, "- **"+capital(fact.name)+":** "+prose(fact.text))
		}
	}
	m.block(append(items, fmt.Sprintf("- **Basis:** %s · id %s · %s", prose(string(f.Basis)), code(f.ID), code("taskdump explain "+f.Rule)))...)
	if !m.inFull(f) {
		return
	}
	if f.Source != nil {
		m.block(code(fmt.Sprintf("%s:%d", f.Source.File, f.Site.Line)))
		m.block(fenced(numbered(f.Source, f.Site.Line)))
	}
	if len(f.Stack) > 0 && (withStack || m.all) {
		m.block(fenced(m.stack(f)))
	}
}

// stack keeps the frames round the site, since the innermost ones are mostly the runtime's.
func (m markdown) stack(f *report.Finding) []string {
	site := slices.Index(f.Stack, f.Site)
	shown := m.first(len(f.Stack), ticketFrames)
	from := max(min(site-shown/2, len(f.Stack)-shown), 0)
	var lines []string
	if from > 0 {
		lines = append(lines, "  … "+words.Count(from, "inner frame"))
	}
	for i := from; i < from+shown; i++ {
		mark := "  "
		if i == site {
			mark = "> "
		}
		lines = append(lines, mark+place(f.Stack[i]))
	}
	if outer := len(f.Stack) - from - shown; outer > 0 {
		lines = append(lines, "  … "+words.Count(outer, "outer frame"))
	}
	return lines
}

func (m markdown) process(p *report.Process) {
	if m.manyProcesses() {
		m.block("### " + prose(describeProcess(p)))
	} else {
		m.block("### Tasks")
	}
	m.grid(m.groups(p))
	m.paragraph(describeStates(p))
}

// grid writes the last column, which holds a name, as code.
func (m markdown) grid(g grid) {
	lines := make([]string, 2+len(g.columns[0].cells))
	for i, c := range g.columns {
		rule := "---"
		if c.numeric {
			rule = "--:"
		}
		lines[0] += "| " + capital(strings.ToLower(c.title)) + " "
		lines[1] += "| " + rule + " "
		for row, cell := range c.cells {
			// Renderers disagree on how to escape a bar inside code, so a look-alike stands for it.
			if cell = strings.ReplaceAll(cell, "|", "¦"); i == len(g.columns)-1 {
				cell = code(keepEnd(cell, maxWord))
			} else {
				cell = prose(cell)
			}
			lines[2+row] += "| " + cell + " "
		}
	}
	if len(lines) > 2 {
		m.block(strings.Join(lines, "|\n") + "|")
	}
	m.paragraph(g.hidden)
}

func (m markdown) gaps() {
	for i, gap := range m.Gaps() {
		if i == 0 {
			m.block("### Not checked")
		}
		m.paragraph(capital(gap.What) + ":")
		m.block(fenced([]string{gap.Command}))
	}
}

func (m markdown) inputs() {
	listed, rest := m.problemInputs()
	var items []string
	for _, input := range listed {
		items = append(items, "- **"+prose(capital(input.Status))+":** "+code(input.Path)+": "+prose(input.Message))
	}
	for _, sentence := range rest {
		items = append(items, "- "+prose(sentence))
	}
	if len(items) > 0 {
		m.block("### Inputs")
		m.block(items...)
	}
}
