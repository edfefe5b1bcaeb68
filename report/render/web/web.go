// Package web holds the parts of the HTML report: templates, style sheets and scripts.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

// Templates holds the page's html/template files, under template/.
//
//go:embed template
var Templates embed.FS

//go:embed style script/*.js
var assets embed.FS

// Style returns the style sheets as one.
var Style = sync.OnceValue(func() string { return join(assets, "style/*.css") })

// Script returns the page's modules as one.
var Script = sync.OnceValue(func() string { return Bundle(assets, "script/*.js") })

// Bundle returns modules as one, which a page can hold inline, and a call of their start function.
// They share one scope there, so their top-level names must differ, and they may use each other's
// constants and classes only inside functions.
func Bundle(files embed.FS, pattern string) string {
	links := regexp.MustCompile(`(?m)^import [^;]+;\n|^export `)
	return links.ReplaceAllString(join(files, pattern), "") + "start();\n"
}

// Policy returns the Content-Security-Policy that allows [Style] and [Script] and nothing else.
func Policy() string {
	return "default-src 'none'; script-src " + hash(Script()) + "; style-src " + hash(Style()) +
		"; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func join(files embed.FS, pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(files, pattern) // Neither call can fail on embedded files.
	for _, name := range names {
		text, _ := files.ReadFile(name)
		all.Write(text)
	}
	// A browser drops carriage returns before it takes the hash.
	return strings.ReplaceAll(all.String(), "\r", "")
}
