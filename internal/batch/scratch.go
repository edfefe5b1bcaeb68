package batch

import (
	"io"
	"os"
)

// A scratch is a temporary file that is only appended to. It is made on first use, and leaves
// nothing behind even if the process is killed.
type scratch struct {
	file *os.File
	size int64
}

func (s *scratch) Write(p []byte) (int, error) {
	if s.file == nil {
		file, err := os.CreateTemp("", "taskdump-batch-")
		if err != nil {
			return 0, err
		}
		s.file = file
		_ = os.Remove(file.Name()) // Windows refuses, so close tries again.
	}
	n, err := s.file.Write(p)
	s.size += int64(n)
	return n, err
}

func (s *scratch) section(start, end int64) *io.SectionReader {
	return io.NewSectionReader(s.file, start, end-start)
}

func (s *scratch) close() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // Its content is of no more use.
	}
}
