package access

import (
	"testing"
	"time"
)

func TestTheThrottleLetsGoAfterItsWindow(t *testing.T) {
	var guesses throttle
	start := time.Now()
	for i := range guessesInWindow {
		if err := guesses.try(secret{byte(i)}, false, start); err != nil {
			t.Fatal(err)
		}
	}
	if guesses.try(secret{}, true, start.Add(guessWindow-1)) == nil || guesses.try(secret{}, true, start.Add(guessWindow)) != nil {
		t.Error("the right token must wait for the window to end, and no longer")
	}
}
