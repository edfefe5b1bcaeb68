package store

import (
	"os"
	"path/filepath"
)

// Deleting takes space before it frees any. The reserve is a file that makes room for that on a full disk.
const reserveSize = 8 << 20

func (s *Store) reservePath() string { return filepath.Join(s.dir, "reserve") }

// keepReserve makes the reserve if it is missing and there is room. The store works without one.
func (s *Store) keepReserve() {
	if info, err := os.Stat(s.reservePath()); err == nil && info.Size() == reserveSize {
		return
	}
	if os.WriteFile(s.reservePath(), make([]byte, reserveSize), 0o600) != nil {
		_ = os.Remove(s.reservePath())
	}
}
