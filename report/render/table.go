package render

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/fatih/color"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// A column is one column of a table. The last one gives way when the table is too wide; if that is
// not enough, the spare ones are dropped from the right.
type column struct {
	title   string
	numeric bool
	spare   bool
	cells   []string
}

func (c column) width() int {
	width := displaywidth.String(c.title)
	for _, cell := range c.cells {
		width = max(width, displaywidth.String(cell))
	}
	return width
}

// A grid is a table, and a sentence on the rows that it leaves out. Either may be empty.
type grid struct {
	columns []column
	hidden  string
}

func (p *page) grid(g grid) {
	if len(g.columns[0].cells) > 0 {
		p.table(g.columns)
	}
	if g.hidden != "" {
		p.line(g.hidden, color.Faint)
	}
}

func columnOf[Row any](rows []Row, c column, cell func(*Row) string) column {
	for i := range rows {
		c.cells = append(c.cells, Plain(cell(&rows[i])))
	}
	return c
}

const (
	gutter         = "  "
	leastLastWidth = 20
)

func (p *page) table(columns []column) {
	room := func() int {
		room := p.width
		for _, c := range columns[:len(columns)-1] {
			room -= c.width() + len(gutter)
		}
		return room
	}
	for i := len(columns) - 1; i >= 0 && room() < leastLastWidth; i-- {
		if columns[i].spare {
			columns = slices.Delete(columns, i, i+1)
		}
	}
	last, lastWidth := columns[len(columns)-1], room()
	for i, cell := range last.cells {
		last.cells[i] = keepEnd(cell, lastWidth)
	}

	var out strings.Builder
	alignment := make(tw.Alignment, len(columns))
	rows := make([][]string, 1+len(last.cells))
	for i, c := range columns {
		if alignment[i] = tw.AlignLeft; c.numeric {
			alignment[i] = tw.AlignRight
		}
		for row, cell := range slices.Concat([]string{c.title}, c.cells) {
			rows[row] = append(rows[row], cell)
		}
	}
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithPadding(tw.Padding{Right: gutter, Overwrite: true}),
		tablewriter.WithAlignment(alignment),
	)
	// Neither call can fail: the rows are strings, and the writer is in memory.
	_ = table.Bulk(rows)
	_ = table.Render()
	header := []color.Attribute{color.Faint}
	for line := range strings.Lines(out.String()) {
		p.WriteString(p.paint(strings.TrimRight(line, " \n"), header...) + "\n")
		header = nil
	}
}
