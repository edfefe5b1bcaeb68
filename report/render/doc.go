// Package render writes a report for people or for programs. Each format is a function, such as
// [Text], [JSON], [Markdown] or [HTML], and all show the same report.
package render
