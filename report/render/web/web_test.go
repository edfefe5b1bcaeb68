package web

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"taskdump/report/internal/words"
)

// The tests in a browser hold script/format.js to the same table.
func TestTheScriptsTableOfWordsIsGos(t *testing.T) {
	text, err := os.ReadFile("testdata/words.json")
	if err != nil {
		t.Fatal(err)
	}
	var table map[string][][2]any
	if err := json.Unmarshal(text, &table); err != nil {
		t.Fatal(err)
	}
	for name, spell := range map[string]func(float64) string{
		"duration": func(seconds float64) string { return words.Duration(time.Duration(seconds * float64(time.Second))) },
		"decimal":  words.Decimal, "percent": words.Percent,
	} {
		if len(table[name]) == 0 {
			t.Errorf("the table has no %s", name)
		}
		for _, row := range table[name] {
			if got := spell(row[0].(float64)); got != row[1] {
				t.Errorf("%s of %v is %q, but the table says %q", name, row[0], got, row[1])
			}
		}
	}
}
