//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const tableHead = "| Case | Input | Time | CPU | Peak memory | Against | Its time | Ratio |\n|---|--:|--:|--:|--:|---|--:|--:|\n"

// A result is the medians of one row.
type result struct {
	row
	size         uint64
	ours, theirs sample
}

func (r result) ratio() float64 { return r.ours.wall.Seconds() / r.theirs.wall.Seconds() }

func (r result) String() string {
	cpu, peak := fmt.Sprintf("%.2f s", r.ours.cpu.Seconds()), humanize.IBytes(r.ours.peak)
	if r.elsewhere {
		cpu, peak = "", ""
	}
	size := humanize.Bytes(r.size)
	if r.input == "" {
		size = ""
	}
	return fmt.Sprintf("| %s | %s | %.3f s | %s | %s | %s | %.3f s | %.2f |\n",
		r.name, size, r.ours.wall.Seconds(), cpu, peak, r.against.name, r.theirs.wall.Seconds(), r.ratio())
}

// table puts the rows first that are furthest behind their yardstick.
func table(results []result) string {
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.ratio(), a.ratio()) })
	var text strings.Builder
	text.WriteString(tableHead)
	for _, r := range results {
		text.WriteString(r.String())
	}
	return text.String()
}

// replaceTable puts a table in the place of the one with the same head in a Markdown file.
func replaceTable(path, table string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	head, _, _ := strings.Cut(table, "\n")
	before, rest, found := strings.Cut(string(page), head+"\n")
	if !found {
		return fmt.Errorf("%s has no table to replace", path)
	}
	for strings.HasPrefix(rest, "|") {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return os.WriteFile(path, []byte(before+table+rest), 0o644)
}
