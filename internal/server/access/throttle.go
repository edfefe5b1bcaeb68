package access

import (
	"net/http"
	"sync"
	"time"

	"taskdump/internal/server/refusal"
)

const (
	// unguessable is the length from which a token needs no throttle. It then has none, since a
	// throttle also lets a stranger keep everyone waiting.
	unguessable = 32

	guessesInWindow = 10
	guessWindow     = time.Minute
)

// A throttle bounds the guesses at a token, from all addresses together. A wrong token counts once
// however often it comes, so a job with a stale one shuts nobody out.
type throttle struct {
	mutex sync.Mutex
	wrong map[secret]bool
	since time.Time
}

// try counts a guess. Past the bound it refuses the right token too, or the refusal would tell which that is.
func (t *throttle) try(given secret, right bool, now time.Time) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if now.Sub(t.since) >= guessWindow {
		t.wrong, t.since = map[secret]bool{}, now
	}
	if len(t.wrong) >= guessesInWindow {
		refused := refusal.Busy(http.StatusTooManyRequests, "too many wrong tokens were tried")
		refused.RetryAfter = guessWindow - now.Sub(t.since).Truncate(time.Second)
		return refused
	}
	if !right {
		t.wrong[given] = true
	}
	return nil
}
