package checksum

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestNoFlippedBitChangesWhatIsRead(t *testing.T) {
	type object struct {
		Name  string
		Tasks int
	}
	want := object{`cart,"checksum":"`, 400}
	plain, _ := json.Marshal(want)
	whole := Seal(plain)
	if Verify(whole) != nil || Verify(plain) != nil || !json.Valid(whole) {
		t.Fatalf("%s or %s is refused", whole, plain)
	}
	for bit := range 8 * len(whole) {
		text := bytes.Clone(whole)
		text[bit/8] ^= 1 << (bit % 8)
		var got object
		if Verify(text) == nil && json.Unmarshal(text, &got) == nil && got != want {
			t.Errorf("%s passes", text)
		}
	}
}
