package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"taskdump/report"
	"taskdump/report/render"
	"taskdump/report/source"
)

// sourceFlag is --source.
type sourceFlag struct {
	dir  string
	root *os.Root // Neither a link nor a path in a dump leads out of it.
}

func (s *sourceFlag) register(command *cobra.Command) {
	command.Flags().Var(s, "source", "show the lines around each site, from the code in `DIR`")
}

func (s *sourceFlag) String() string { return s.dir }

func (s *sourceFlag) Type() string { return "string" }

func (s *sourceFlag) Set(dir string) (err error) {
	s.dir = dir
	s.root, err = os.OpenRoot(dir)
	return err
}

// attach gives the wanted sites their lines of code, if the flag is set.
func (s *sourceFlag) attach(wanted []source.Wanted) error {
	if s.root == nil {
		return nil
	}
	search, err := source.Find(s.root.FS(), wanted)
	if err != nil {
		return fmt.Errorf("--source %s: %w", s.dir, err)
	}
	if search.Found == 0 && search.Missed > 0 {
		complain("--source: no single file there has a site's function at its line; is it the version that was running?")
	}
	return nil
}

// repositoryPaths finds the code of a report under --source, or else in the Git checkout that holds
// the working folder. With neither, it finds none.
func (s *sourceFlag) repositoryPaths(r *report.Report) (render.RepositoryPaths, error) {
	dir, err := filepath.Abs(s.dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	top, root := checkoutOf(dir), s.root
	if root == nil {
		if top == "" {
			return nil, nil
		}
		if root, err = os.OpenRoot(top); err != nil {
			return nil, err
		}
		defer root.Close()
		dir = top
	}
	folder, err := filepath.Rel(cmp.Or(top, dir), dir)
	if err != nil {
		return nil, err
	}
	return render.FindPaths(r, root.FS(), filepath.ToSlash(folder))
}

// checkoutOf returns the top of the Git checkout that holds an absolute path, or "" if none does.
func checkoutOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
