package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"taskdump/parse/memory/inspect"
)

const (
	// maxPieces and a gap before each are within the kernel's limit on the vectors of one read.
	maxPieces = 512

	// The kernel looks up the pages of each remote range anew, which costs more than copying this much. It is
	// less than a page, so a gap can be read whenever the pieces on both sides can.
	maxGap = 3 << 10
)

// A liveSpace is the memory of a running process. Reading it neither stops nor signals the process.
type liveSpace struct {
	process *process
	sorted  []*inspect.Piece
	ends    []int // of each piece, among the bytes of one read
	local   []unix.Iovec
	remote  []unix.RemoteIovec
	gap     [maxGap]byte
}

func (s *liveSpace) Gather(pieces []inspect.Piece) error {
	s.sorted = s.sorted[:0]
	for i := range pieces {
		if len(pieces[i].Data) > 0 {
			s.sorted = append(s.sorted, &pieces[i])
		}
	}
	slices.SortFunc(s.sorted, func(a, b *inspect.Piece) int { return cmp.Compare(a.Address, b.Address) })
	for rest := s.sorted; len(rest) > 0; {
		s.plan(rest[:min(len(rest), maxPieces)])
		read, err := s.read()
		if err != nil {
			return err
		}
		// The kernel stops at the first piece that it cannot read.
		whole, _ := slices.BinarySearch(s.ends, read+1)
		if rest = rest[whole:]; whole < len(s.ends) {
			rest[0].Data, rest = nil, rest[1:]
		}
	}
	return nil
}

// plan makes one remote range of pieces that lie close together.
func (s *liveSpace) plan(pieces []*inspect.Piece) {
	s.local, s.remote, s.ends = s.local[:0], s.remote[:0], s.ends[:0]
	total := 0
	add := func(into []byte) {
		s.local, total = append(s.local, unix.Iovec{Base: &into[0]}), total+len(into)
		s.local[len(s.local)-1].SetLen(len(into))
		s.remote[len(s.remote)-1].Len += len(into)
	}
	var end uint64
	for i, piece := range pieces {
		if gap := piece.Address - end; i == 0 || gap > maxGap {
			s.remote = append(s.remote, unix.RemoteIovec{Base: uintptr(piece.Address)})
		} else if gap > 0 {
			add(s.gap[:gap])
		}
		add(piece.Data)
		s.ends, end = append(s.ends, total), piece.Address+uint64(len(piece.Data))
	}
}

func (s *liveSpace) read() (int, error) {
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
