package capture

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A scratch is a private folder for the files that a JVM or its tools read and write themselves. The
// JVM's user may be less trusted than ours, so no link is followed out of it.
type scratch struct {
	process *process
	path    string // as they see it
	parent  *os.Root
	root    *os.Root
	stays   bool // close leaves it in place
}

// newScratch takes over parent, which those who use the folder know as parentPath.
func newScratch(p *process, parent *os.Root, parentPath string) (*scratch, error) {
	name := "taskdump-" + strings.ToLower(rand.Text()[:10])
	s := &scratch{process: p, path: filepath.Join(parentPath, name), parent: parent}
	err := parent.Mkdir(name, privateFolder)
	if err == nil {
		s.root, err = parent.OpenRoot(name)
	}
	if err == nil {
		err = p.give(s.root, ".")
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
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

func (s *scratch) write(name string, content io.Reader) error {
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	return errors.Join(copyAtMost(file, content, maxFile), file.Close(), s.process.give(s.root, name))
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
	if s.stays {
		return s.parent.Close()
	}
	return errors.Join(s.parent.RemoveAll(filepath.Base(s.path)), s.parent.Close())
}
