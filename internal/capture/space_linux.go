package capture

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"taskdump/parse/memory/inspect"
)

// maxVectors is the kernel's limit on the pieces of one read.
const maxVectors = 1024

// A liveSpace is the memory of a running process. Reading it neither stops nor signals the process.
type liveSpace struct {
	process *process
	local   []unix.Iovec
	remote  []unix.RemoteIovec
}

func (s *liveSpace) Gather(pieces []inspect.Piece) error {
	for len(pieces) > 0 {
		some := pieces[:min(len(pieces), maxVectors)]
		read, err := s.read(some)
		if err != nil {
			return err
		}
		// The kernel stops at the first piece that it cannot read.
		for _, piece := range some {
			if read -= len(piece.Data); read < 0 {
				pieces[0].Data = nil
			}
			if pieces = pieces[1:]; read < 0 {
				break
			}
		}
	}
	return nil
}

func (s *liveSpace) read(pieces []inspect.Piece) (int, error) {
	s.local, s.remote = s.local[:0], s.remote[:0]
	for _, piece := range pieces {
		if len(piece.Data) == 0 {
			continue
		}
		s.local = append(s.local, unix.Iovec{Base: &piece.Data[0]})
		s.local[len(s.local)-1].SetLen(len(piece.Data))
		// The kernel looks up the pages of each remote piece anew, which costs more than copying them.
		if last := len(s.remote) - 1; last >= 0 && uint64(s.remote[last].Base)+uint64(s.remote[last].Len) == piece.Address {
			s.remote[last].Len += len(piece.Data)
		} else {
			s.remote = append(s.remote, unix.RemoteIovec{Base: uintptr(piece.Address), Len: len(piece.Data)})
		}
	}
	if len(s.local) == 0 {
		return 0, nil
	}
	switch read, err := unix.ProcessVMReadv(s.process.pid, s.local, s.remote, 0); {
	case err == nil:
		return read, nil
	case errors.Is(err, unix.EFAULT):
		return 0, nil
	case errors.Is(err, unix.ESRCH):
		return 0, errGone
	case errors.Is(err, unix.EPERM), errors.Is(err, unix.ENOSYS): // A seccomp filter gives either.
		return 0, s.process.forbidden()
	default:
		return 0, fmt.Errorf("reading its memory: %w", err)
	}
}
