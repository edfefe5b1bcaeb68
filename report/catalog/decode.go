package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"taskdump/graph"
)

func decode(name string, document []byte) ([]*Entry, error) {
	var entries []*Entry
	decoder := yaml.NewDecoder(bytes.NewReader(document))
	decoder.KnownFields(true)
	for {
		var part []*Entry
		if err := decoder.Decode(&part); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %s", name, describe(err, document))
		}
		entries = append(entries, part...)
	}
	for i, entry := range entries {
		if field, err := entry.check(); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", name, lineOf(document, i, field), err)
		}
	}
	return entries, nil
}

// describe keeps the decoder's line and cause, and drops its talk of Go types.
func describe(err error, document []byte) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = mismatch.Errors[0]
	}
	// YAML takes a leading star for an alias, and the decoder gives no line for that.
	if rest, ok := strings.CutPrefix(message, "unknown anchor '"); ok {
		word, _, _ := strings.Cut(rest, "'")
		before, _, _ := bytes.Cut(document, []byte("*"+word))
		return fmt.Sprintf("line %d: put quotes round a pattern that starts with *", 1+bytes.Count(before, []byte("\n")))
	}
	return strings.NewReplacer(
		" not found in type catalog.Entry", " is not one that an entry has",
		"[]*catalog.Entry", "a list of entries", "catalog.Entry", "an entry", "[]string", "a list",
	).Replace(message)
}

// check returns the first mistake and the field that holds it.
func (e *Entry) check() (field string, err error) {
	roles := slices.Concat(originRoles, idleRoles, waitRoles, taskRoles)
	switch {
	case e == nil || e.Name == "":
		return "name", errors.New("the entry has no name")
	case !slices.Contains(roles, e.Role):
		return "role", fmt.Errorf("role %q is not one of %v", e.Role, roles)
	case len(e.Frames) == 0:
		return "frames", errors.New("the entry has no frames")
	case slices.ContainsFunc(e.Frames, malformed):
		return "frames", errors.New(`a pattern is empty, or has nothing on one side of " < "`)
	case slices.ContainsFunc(e.Related, malformed):
		return "related", errors.New(`a pattern is empty, or has nothing on one side of " < "`)
	case e.Limit < 0:
		return "limit", errors.New("the limit is negative")
	}
	var waits []string
	for wait := range graph.WaitParked + 1 {
		waits = append(waits, wait.String())
	}
	for _, wait := range e.Waits {
		if !slices.Contains(waits, wait) {
			return "waits", fmt.Errorf("wait %q is not one of %q", wait, waits)
		}
	}
	if e.Example != "" && !e.matchesExample() {
		return "example", errors.New("no pattern in frames matches the example")
	}
	return "", nil
}

func malformed(pattern string) bool {
	return slices.Contains(steps(pattern), "")
}

func (e *Entry) matchesExample() bool {
	functions := strings.Fields(e.Example)
	for _, text := range e.Frames {
		p := newPattern(text, e, false)
		for depth := range functions {
			if p.matchesAt(len(functions)-depth, func(i int) string { return functions[depth+i] }) {
				return true
			}
		}
	}
	return false
}

// lineOf finds a field of the index-th entry, or else the entry itself. Only a mistake pays for
// this second reading.
func lineOf(document []byte, index int, field string) int {
	var nodes []yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(document)); len(nodes) <= index; {
		var part []yaml.Node
		if decoder.Decode(&part) != nil {
			return 1
		}
		nodes = append(nodes, part...)
	}
	for pair := range slices.Chunk(nodes[index].Content, 2) {
		if pair[0].Value == field {
			return pair[0].Line
		}
	}
	return nodes[index].Line
}
