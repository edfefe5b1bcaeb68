package capture

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A scratch is a private folder for the files that a JVM reads and writes itself. It lies in that JVM's
// own temporary folder, which need not be ours. The JVM's user may be less trusted than ours, so no
// link is followed out of it.
type scratch struct {
	process *process
	path    string // as the JVM sees it
	parent  *os.Root
	root    *os.Root
}

func newScratch(p *process) (*scratch, error) {
	parent, err := p.openTemp()
	if err != nil {
		return nil, fmt.Errorf("opening the JVM's temporary folder: %w", err)
	}
	name := "taskdump-" + strings.ToLower(rand.Text()[:10])
	s := &scratch{process: p, path: filepath.Join(p.temp(), name), parent: parent}
	if err = parent.Mkdir(name, privateFolder); err == nil {
		if s.root, err = parent.OpenRoot(name); err == nil {
			err = p.give(s.root, ".")
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("making a folder for the JVM to write in: %w", err), s.close())
	}
	return s, nil
}

// argument names a file to the JVM. Jcmd joins its arguments, and the JVM splits them again at spaces.
func (s *scratch) argument(key, name string) string {
	file := filepath.Join(s.path, name)
	if strings.Contains(file, " ") {
		file = `"` + file + `"`
	}
	return key + file
}

// localPath names a file to a tool that we run.
func (s *scratch) localPath(name string) string { return filepath.Join(s.process.root(), s.path, name) }

func (s *scratch) write(name string, content []byte) error {
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close(), s.process.give(s.root, name))
}

func (s *scratch) read(name string, use func(io.Reader) error) error {
	file, err := s.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A pipe must not hang us.
	if err != nil {
		return errors.New("the JVM did not write its file")
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return errors.New("the JVM wrote nothing to its file")
	}
	return use(file)
}

// remove makes way for the next file of that name. What it fails to remove, close reports.
func (s *scratch) remove(name string) { _ = s.root.Remove(name) }

func (s *scratch) close() error {
	if s.root != nil {
		_ = s.root.Close() // Nothing was written.
	}
	return errors.Join(s.parent.RemoveAll(filepath.Base(s.path)), s.parent.Close())
}
