// Package golang holds what Go's tracebacks, profiles and execution traces have in common: how a
// function is spelled, and what a stack says about a goroutine's wait.
package golang

import (
	"strings"

	"taskdump/graph"
)

// InternFrame returns the id of a frame, which is the same whichever format the frame came from.
func InternFrame(symbols *graph.Symbols, function, file string, line int) graph.FrameID {
	return symbols.InternFrame(symbols.InternString(spell(function)), symbols.InternString(file), line)
}

// spell writes a function's name as a traceback does.
func spell(function string) string {
	if function == "runtime.gopanic" {
		return "panic"
	}
	// Old closure names have a middle dot, which logs often decode as Latin-1.
	function = strings.ReplaceAll(function, "Â·", "·")
	if !strings.Contains(function, "[") {
		return function
	}
	var name strings.Builder
	depth := 0
	for _, c := range []byte(function) {
		switch {
		case c == '[':
			if depth++; depth == 1 {
				name.WriteString("[...]")
			}
		case c == ']' && depth > 0:
			depth--
		case depth == 0:
			name.WriteByte(c)
		}
	}
	return name.String()
}

// IsPlumbing reports whether a function belongs to the runtime, to sync or to one of the standard
// library's internal packages.
func IsPlumbing(function string) bool {
	return hasAnyPrefix(function, "runtime.", "runtime/", "sync.", "sync/", "internal/")
}

func hasAnyPrefix(function string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}
