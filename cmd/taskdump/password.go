package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// hidePasswords takes out of text the credentials that stand in the program's arguments. A URL
// with a typo, or one given where a folder belongs, is quoted by errors that know only a path.
func hidePasswords(text string) string { return argumentSecrets().Replace(text) }

var argumentSecrets = sync.OnceValue(func() *strings.Replacer { return secretsOf(os.Args[1:]) })

func secretsOf(args []string) *strings.Replacer {
	var pairs []string
	hide := func(secret, with string) {
		// A message may have cleaned it as a path, or quoted it.
		quoted := strconv.Quote(secret)
		pairs = append(pairs, secret, with, filepath.Clean(secret), with, quoted[1:len(quoted)-1], with)
	}
	flagAndScheme := regexp.MustCompile(`^(?:--[\w-]+=)?([\w+.;-]*(?::/+|//+))?`)
	for _, arg := range args {
		if _, err := os.Lstat(arg); err == nil || filepath.VolumeName(arg) != "" {
			continue
		}
		start := flagAndScheme.FindStringSubmatch(arg)
		rest, hasScheme := arg[len(start[0]):], start[1] != ""
		if userInfo := userInfoOf(rest, hasScheme); userInfo != "" {
			hide(userInfo+"@", "***@")
		}
		if _, query, _ := strings.Cut(rest, "?"); strings.Contains(query, "=") {
			hide("?"+query, "?***")
		}
	}
	return strings.NewReplacer(pairs...)
}

// userInfoOf errs towards hiding too much, since a password that was not escaped can hold any character.
func userInfoOf(address string, hasScheme bool) string {
	before := address[:max(strings.LastIndexByte(address, '@'), 0)]
	if colon := strings.IndexByte(before, ':'); colon >= 0 {
		return before[strings.LastIndexByte(before[:colon], '/')+1:]
	} else if hasScheme && !strings.Contains(before, "/") {
		return before // A token can stand alone.
	}
	return ""
}
