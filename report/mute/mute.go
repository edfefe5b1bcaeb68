// Package mute reads a file of findings that a team has accepted, each with its reason, and marks
// them in a report. A muted finding is still shown, but fails no build.
//
//	mutes:
//	  - id: 9f2c41d0
//	    reason: The driver pins while it connects, once at start-up.
//	  - site: shop.legacy.*
//	    rule: pinned-time
//	    reason: It goes with the old checkout.
package mute

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"taskdump/report"
	"taskdump/report/rules"
)

// A List is the entries of one file. The zero value mutes nothing.
type List struct{ entries []entry }

// An entry matches the findings that fit every field that it sets.
type entry struct {
	id     string
	site   string // a function, or the start of one and a star
	rule   string
	reason string
	line   int
}

// Parse reads a mute file. An error names the line at fault.
func Parse(document []byte) (List, error) {
	var file struct {
		Mutes []yaml.Node `yaml:"mutes"`
	}
	decoder := yaml.NewDecoder(bytes.NewReader(document))
	decoder.KnownFields(true)
	err := decoder.Decode(&file)
	switch {
	case errors.Is(err, io.EOF):
		return List{}, nil
	case errors.As(err, new(*yaml.TypeError)):
		return List{}, errors.New(`the file must have the one key "mutes", with a list of entries`)
	case err != nil:
		return List{}, err
	case !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		return List{}, errors.New("the file must be one YAML document")
	}
	var list List
	for _, node := range file.Mutes {
		e, err := parseEntry(&node)
		if err != nil {
			return List{}, fmt.Errorf("line %d: %w", node.Line, err)
		}
		list.entries = append(list.entries, e)
	}
	return list, nil
}

func parseEntry(node *yaml.Node) (entry, error) {
	var fields map[string]string
	if err := node.Decode(&fields); err != nil {
		return entry{}, errors.New("a mute is an id or a site, and a reason, each given once as text")
	}
	for name := range fields {
		if !slices.Contains([]string{"id", "site", "rule", "reason"}, name) {
			return entry{}, fmt.Errorf("%q is no field of a mute; it has id, site, rule and reason", name)
		}
	}
	e := entry{id: fields["id"], site: fields["site"], rule: fields["rule"], reason: strings.Join(strings.Fields(fields["reason"]), " "), line: node.Line}
	switch {
	case e.id == "" && strings.TrimSuffix(e.site, "*") == "":
		return e, errors.New("a mute needs the id of a finding, or the function at its site")
	case e.id != "" && !regexp.MustCompile(`^[0-9a-f]{8}$`).MatchString(e.id):
		return e, fmt.Errorf("%q is no id; a report gives each finding one of eight hexadecimal digits", e.id)
	case e.rule != "" && !slices.ContainsFunc(rules.All(), func(r *rules.Rule) bool { return r.Name == e.rule }):
		return e, fmt.Errorf("no rule is named %q; taskdump explain lists them", e.rule)
	case e.reason == "":
		return e, errors.New("a mute needs a reason, for those who review it")
	}
	return e, nil
}

// Apply gives each finding the reason of the first entry that matches it, and lists the entries that
// match none. It replaces the mutes that a saved report came with.
func (l List) Apply(r *report.Report) {
	used := make([]bool, len(l.entries))
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Muted = ""
		for j, e := range slices.Backward(l.entries) {
			if !f.Fixed && e.matches(f) {
				f.Muted, used[j] = e.reason, true
			}
		}
	}
	r.UnusedMutes = nil
	for j, e := range l.entries {
		if !used[j] {
			r.UnusedMutes = append(r.UnusedMutes, report.UnusedMute{Line: e.line, Match: e.String(), Reason: e.reason})
		}
	}
}

func (e entry) matches(f *report.Finding) bool {
	prefix, isPrefix := strings.CutSuffix(e.site, "*")
	atSite := e.site == "" || e.site == f.Site.Function || isPrefix && strings.HasPrefix(f.Site.Function, prefix)
	return atSite && (e.id == "" || e.id == f.ID) && (e.rule == "" || e.rule == f.Rule)
}

func (e entry) String() string {
	var parts []string
	for _, field := range [][2]string{{"id", e.id}, {"site", e.site}, {"rule", e.rule}} {
		if field[1] != "" {
			parts = append(parts, field[0]+" "+field[1])
		}
	}
	return strings.Join(parts, ", ")
}
