package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"taskdump/graph"
	"taskdump/internal/atomicfile"
	"taskdump/internal/bucket"
	"taskdump/report/render"
)

// A format is one way to write a result of type T.
type format[T any] struct {
	name       string
	extensions []string // of the files that -o writes in this format
	binary     bool     // it is never written to a terminal
	detail     bool     // it needs report.Options.Detail
	write      func(io.Writer, T) error
}

var textExtensions = []string{".txt", ".text", ".log", ".out"}

// A destination is the flags --format and -o: how a command writes its result, and where.
type destination[T any] struct {
	formats []format[T] // the first is the default
	format  choice
	file    string // empty for standard output
	chosen  format[T]

	takesObjects bool // an s3:// URL may stand for a file
}

func (d *destination[T]) isObject(name string) bool { return d.takesObjects && bucket.IsURL(name) }

func (d *destination[T]) register(command *cobra.Command) {
	for _, f := range d.formats {
		d.format.options = append(d.format.options, f.name)
	}
	d.format.register(command, "format", "how to write the result (default "+d.formats[0].name+", or by the extension of -o)")
	command.Flags().StringVarP(&d.file, "output", "o", "", "write to `FILE`, whole or not at all")
}

// prepare chooses the format, and refuses before any work is done what could not be written.
// The inputs are the paths that the command will read.
func (d *destination[T]) prepare(inputs []string) error {
	if d.file == "-" {
		d.file = ""
	}
	i := d.formatIndex()
	if i < 0 {
		return fmt.Errorf("-o %s: no format goes by %s; add --format %s", d.file, strings.ToLower(filepath.Ext(d.file)), d.format.Type())
	}
	d.chosen = d.formats[i]
	if d.file != "" {
		if err := d.checkFile(inputs); err != nil {
			return err
		}
	}
	if d.chosen.binary && d.file == "" && isTerminal(os.Stdout) {
		return fmt.Errorf("%s is binary; add -o FILE or a pipe", d.chosen.name)
	}
	return nil
}

// formatIndex goes by --format, or else by the longest extension that fits, since .sarif.json is no plain .json.
func (d *destination[T]) formatIndex() int {
	if d.format.value != "" {
		return slices.Index(d.format.options, d.format.value)
	} else if filepath.Ext(d.file) == "" {
		return 0
	}
	best, longest := -1, 0
	for i, f := range d.formats {
		for _, extension := range f.extensions {
			if len(extension) > longest && strings.HasSuffix(strings.ToLower(d.file), extension) {
				best, longest = i, len(extension)
			}
		}
	}
	return best
}

func (d *destination[T]) checkFile(inputs []string) error {
	if d.isObject(d.file) {
		if _, key := bucket.Split(d.file); key == "" {
			return fmt.Errorf("-o %s: name an object, such as s3://bucket/report.html", d.file)
		}
		return nil
	}
	if err := d.protect(inputs); err != nil {
		return err
	}
	if info, err := os.Stat(d.file); err == nil && info.IsDir() {
		return fmt.Errorf("-o %s: it is a folder", d.file)
	} else if out, err := os.Stdout.Stat(); err == nil && os.SameFile(info, out) {
		d.file = "" // As with /dev/stdout. Replacing the file would undo the shell's >>.
	} else if folder, err := os.Stat(filepath.Dir(d.file)); err != nil || !folder.IsDir() {
		return fmt.Errorf("-o %s: there is no folder %s", d.file, filepath.Dir(d.file))
	}
	return nil
}

// protect fails if writing would replace one of the paths, or the archive that one lies in.
func (d *destination[T]) protect(paths []string) error {
	target, err := os.Stat(d.file)
	if err != nil || !target.Mode().IsRegular() {
		return nil //nolint:nilerr // There is no file to lose.
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		for ; err != nil && path != filepath.Dir(path); info, err = os.Stat(path) {
			path = filepath.Dir(path)
		}
		if os.SameFile(target, info) {
			return fmt.Errorf("-o %s would overwrite an input", d.file)
		}
	}
	return nil
}

// protectDumps is protect for the files that were found in folders. One that holds no dump, such as the
// last report, may be replaced.
func (d *destination[T]) protectDumps(inputs []graph.Input) error {
	var paths []string
	for _, input := range inputs {
		if input.Status != graph.Skipped {
			paths = append(paths, input.Path)
		}
	}
	return d.protect(paths)
}

// textOptions fits text to the terminal, if that is where it goes.
func (d *destination[T]) textOptions(all bool) render.TextOptions {
	if d.file != "" {
		return render.TextOptions{Width: askedWidth(), All: all}
	}
	return render.TextOptions{Width: cmp.Or(askedWidth(), terminalWidth(os.Stdout)), Colour: wantsColour(), All: all}
}

func (d *destination[T]) write(ctx context.Context, result T) error {
	fill := func(w io.Writer) error { return d.chosen.write(w, result) }
	switch {
	case d.file == "":
		return fill(os.Stdout)
	case d.isObject(d.file):
		return bucket.WriteObject(ctx, d.file, fill)
	}
	return atomicfile.Write(d.file, fill)
}
