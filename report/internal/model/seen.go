package model

import "time"

// Seen is the first and the last time at which something was seen. Both are zero if no dump says when.
type Seen struct {
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
}

// Cover widens s to take in the times that are not zero.
func (s *Seen) Cover(times ...time.Time) {
	for _, at := range times {
		if at.IsZero() {
			continue
		}
		if s.FirstSeen.IsZero() || at.Before(s.FirstSeen) {
			s.FirstSeen = at.UTC()
		}
		if at.After(s.LastSeen) {
			s.LastSeen = at.UTC()
		}
	}
}
