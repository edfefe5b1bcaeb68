package store

import (
	"errors"
	"testing"

	st "taskdump/internal/server/servertest"
)

func TestDeleteDuringABackupSucceedsAndOverwritesLater(t *testing.T) {
	for name, restart := range map[string]bool{"in one run": false, "across a restart": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, secret := t.TempDir(), []byte("confidential")
			s := open(t, dir)
			id := add(t, s, noise(string(secret), 1000), noon)
			other := connect(s.path, 1)
			defer other.Close()
			backup := st.Must(other.QueryContext(t.Context(), `SELECT id FROM reports`))
			defer backup.Close()
			if !backup.Next() {
				t.Fatal(backup.Err())
			}

			if err := s.Delete(t.Context(), id); err != nil {
				t.Fatal(err)
			}
			if _, err := s.Entry(t.Context(), id); !errors.Is(err, ErrNotFound) || !st.Holds(dir, secret) {
				t.Fatalf("the report must be gone (%v), and its bytes kept for the backup", err)
			}
			if restart {
				s = open(t, st.Must(dir, s.Close()))
			}
			add(t, s, made(Tags{}), noon)
			_ = backup.Close()
			st.Eventually(t, "the report is overwritten", func() bool { return !st.Holds(dir, secret) })
		})
	}
}
