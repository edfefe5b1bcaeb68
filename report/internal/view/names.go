package view

import (
	"strings"

	"taskdump/graph"
)

// Enclosing returns the named function that holds a closure, lambda or compiler-made helper; any
// other function is its own. It is the same from one build to the next.
func Enclosing(family graph.Family, function string) string {
	if family == graph.Go {
		function = strings.TrimSuffix(function, "-fm")
		for {
			outer, last := cutLast(function)
			last, _, ranged := strings.Cut(last, "-range")
			if kind := strings.TrimRight(last, digits); kind == last || !strings.Contains(base(outer), ".") ||
				kind != "" && kind != "func" && kind != "gowrap" && kind != "deferwrap" && kind != "func·" {
				if ranged {
					function = outer + "." + last
				}
				return function
			}
			function = outer
		}
	}
	if !strings.Contains(function, "$") {
		return function
	}
	class, method := cutLast(function)
	if IsCoroutineBody(function) || method == "invoke" || method == "emit" {
		// Kotlin compiles a lambda in Outer.load to the class Outer$load$1.
		parts := strings.Split(class, "$")
		for i := 1; i < len(parts)-1; i++ {
			if parts[i] != "" && parts[i][0] >= 'a' && parts[i][0] <= 'z' {
				return strings.Join(parts[:i], "$") + "." + parts[i]
			}
		}
	}
	for _, prefix := range [...]string{"lambda$", "access$"} {
		method = strings.TrimPrefix(method, prefix)
	}
	method, _, _ = strings.Cut(method, "$")
	for {
		trimmed := strings.TrimRight(class, digits)
		if trimmed == class || !strings.HasSuffix(trimmed, "$") {
			return class + "." + method
		}
		class = strings.TrimSuffix(trimmed, "$")
	}
}

// IsCoroutineBody reports whether function is a suspending lambda, such as the block of a launch.
func IsCoroutineBody(function string) bool { return strings.HasSuffix(function, ".invokeSuspend") }

// Owner returns the type that an [Enclosing] method belongs to, or "" for a plain Go function.
func Owner(family graph.Family, enclosing string) string {
	owner, _ := cutLast(enclosing)
	if family == graph.Go {
		if !strings.Contains(base(owner), ".") {
			return ""
		}
		return withoutReceiverMarks(owner)
	}
	return strings.TrimSuffix(owner, "$Companion")
}

// Short returns a function's name for use in a sentence: Type.method, or package.function.
func Short(family graph.Family, function string) string {
	name := Enclosing(family, function)
	if family == graph.Go {
		name = withoutReceiverMarks(base(name))
	}
	outer, last := cutLast(name)
	if _, owner := cutLast(outer); owner != "" {
		return owner + "." + last
	}
	return function
}

// PoolFamily returns a thread's name with its numbers taken out, which is the same for all the
// pools that one piece of code makes.
func PoolFamily(name string) string {
	var family strings.Builder
	for name != "" {
		rest := strings.TrimLeft(name, digits+"#")
		if rest != name {
			family.WriteByte('N')
			name = rest
			continue
		}
		family.WriteByte(name[0])
		name = name[1:]
	}
	return family.String()
}

const digits = "0123456789"

func withoutReceiverMarks(name string) string {
	if before, rest, pointer := strings.Cut(name, "(*"); pointer {
		receiver, after, _ := strings.Cut(rest, ")")
		name = before + receiver + after
	}
	return strings.ReplaceAll(name, "[...]", "")
}

// cutLast splits a name at its last dot outside the "[...]" of a generic function.
func cutLast(name string) (before, after string) {
	dot := strings.LastIndexByte(strings.TrimSuffix(name, "[...]"), '.')
	return name[:max(dot, 0)], name[dot+1:]
}

func base(function string) string { return function[strings.LastIndexByte(function, '/')+1:] }

// Enclosing is the function [Enclosing] for a frame.
func (v *View) Enclosing(frame graph.FrameID) string { return v.facts(frame).enclosing }

// Owner is the function [Owner] for a frame.
func (v *View) Owner(frame graph.FrameID) string { return v.facts(frame).owner }

// Short is the function [Short] for a frame.
func (v *View) Short(frame graph.FrameID) string {
	if frame == 0 {
		return "code that the dump does not show"
	}
	return Short(v.Runtime.Family, v.Function(frame))
}
