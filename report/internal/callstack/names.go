package callstack

import (
	"regexp"
	"strings"
	"unicode"

	"taskdump/graph"
	"taskdump/report/catalog"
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

// Qualified returns a function's name as code in another package spells it: package.Type.method.
func Qualified(family graph.Family, function string) string {
	name := Enclosing(family, function)
	if family != graph.Go {
		return name
	}
	pkg := packageOf(family, name)
	return withoutReceiverMarks(PackageName(pkg) + name[len(pkg):])
}

// Short returns a function's name for use in a sentence: Type.method, or package.function.
func Short(family graph.Family, function string) string {
	outer, last := cutLast(Qualified(family, function))
	if _, owner := cutLast(outer); owner != "" {
		return strings.ReplaceAll(owner, "%2e", ".") + "." + last // Go escapes the dots in a package's name.
	}
	return function
}

// NamePattern returns a thread's name with its numbers taken out, which is the same for all the
// pools that one piece of code makes.
func NamePattern(name string) string {
	name = hexID.ReplaceAllStringFunc(name, func(id string) string {
		if strings.ContainsAny(id, digits) {
			return "0"
		}
		return id
	})
	var family strings.Builder
	for i := 0; i < len(name); i++ {
		end := len(name) - len(strings.TrimLeft(name[i:], digits+"#"))
		// A digit inside a word, as in Neo4j, is no number. A hexadecimal id has no letters past f.
		inWord := end == i+1 && i > 0 && end < len(name) && unicode.IsLetter(rune(name[i-1])) && 'f' < name[end] && name[end] <= 'z'
		if end == i || inWord {
			family.WriteByte(name[i])
		} else {
			family.WriteByte('N')
			i = end - 1
		}
	}
	return family.String()
}

// PackageName returns what Go code calls the package with an import path, which may end in a major
// version. A Java package keeps its whole name.
func PackageName(path string) string {
	name := base(path)
	if len(name) > 1 && len(name) < len(path) && strings.TrimRight(name, digits) == "v" {
		return base(path[:len(path)-len(name)-1])
	}
	return name
}

// hexID matches an identity hash code or a UUID.
var hexID = regexp.MustCompile(`\b[0-9a-f]{6,}(-[0-9a-f]{4,})*\b`)

// packageOf returns a function's Go import path or Java package.
func packageOf(family graph.Family, function string) string {
	if family == graph.Go {
		name, _, _ := strings.Cut(base(function), ".")
		return function[:len(function)-len(base(function))] + name
	}
	class, _ := cutLast(function)
	pkg, _ := cutLast(class)
	return pkg
}

// moduleOf returns the project that a package belongs to, as far as its name shows.
func moduleOf(family graph.Family, pkg string) string {
	separator, parts := ".", 1
	if family == graph.Go {
		separator = "/"
	}
	names := strings.SplitN(pkg, separator, 4)
	switch host := names[0]; {
	case family == graph.Go && strings.HasSuffix(host, ".com"), family == graph.Go && host == "golang.org":
		parts = 3
	case family == graph.Go && strings.Contains(host, "."):
		parts = 2
	case family == graph.Go:
	case len(names) > 1 && catalog.IsHost(host+"."+names[1]):
		parts = 3
	case len(host) <= len("com"):
		parts = 2
	}
	return strings.Join(names[:min(parts, len(names))], separator)
}

const digits = "0123456789"

func withoutReceiverMarks(name string) string {
	return receiverMarks.Replace(name)
}

var receiverMarks = strings.NewReplacer("(*", "", ")", "", "[...]", "")

// cutLast splits a name at its last dot outside the "[...]" of a generic function.
func cutLast(name string) (before, after string) {
	dot := strings.LastIndexByte(strings.TrimSuffix(name, "[...]"), '.')
	return name[:max(dot, 0)], name[dot+1:]
}

func base(function string) string { return function[strings.LastIndexByte(function, '/')+1:] }
