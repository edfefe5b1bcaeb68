package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/fatih/color"

	"taskdump/report"
)

// source cuts long lines, since wrapped code is hard to read.
func (p *page) source(source *report.Source, site int) {
	if source == nil {
		return
	}
	p.field("code", fmt.Sprintf("%s:%d", source.File, site))
	for i, line := range numbered(source, site) {
		weight := color.Faint
		if source.FirstLine+i == site {
			weight = color.Bold
		}
		p.WriteString(strings.Repeat(" ", fieldIndent-2) + p.paint(displaywidth.TruncateString(line, p.width-fieldIndent+2, "…"), weight) + "\n")
	}
}

// numbered returns the lines made plain, less the indentation that they share, with the site's marked.
func numbered(source *report.Source, site int) []string {
	lines, shared := make([]string, len(source.Lines)), math.MaxInt
	for i, line := range source.Lines {
		if lines[i] = Plain(strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " ")); lines[i] != "" {
			shared = min(shared, len(lines[i])-len(strings.TrimLeft(lines[i], " ")))
		}
	}
	digits := len(strconv.Itoa(source.FirstLine + len(lines) - 1))
	for i, line := range lines {
		mark := " "
		if source.FirstLine+i == site {
			mark = ">"
		}
		lines[i] = strings.TrimRight(fmt.Sprintf("%s %*d  %s", mark, digits, source.FirstLine+i, line[min(shared, len(line)):]), " ")
	}
	return lines
}
