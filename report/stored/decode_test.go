package stored

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// Users keep reports as baselines, so this file must never be rewritten.
const storedV1 = "testdata/report-v1.json"

func TestAStoredReportOpensWhole(t *testing.T) {
	stored, err := os.ReadFile(storedV1)
	if err != nil {
		t.Fatal(err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(stored)
	for name, saved := range map[string][]byte{"as written": stored, "with a BOM": append([]byte("\uFEFF"), stored...), "by PowerShell": utf16} {
		r, err := Decode(bytes.NewReader(saved))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var was, is struct{ Inputs, Processes, Findings []map[string]any }
		again, _ := json.Marshal(r)
		// Its ids are upgraded, which another test follows.
		ids := regexp.MustCompile(`"id": ?"[0-9a-f]+",`)
		if json.Unmarshal(ids.ReplaceAll(stored, nil), &was) != nil || json.Unmarshal(ids.ReplaceAll(again, nil), &is) != nil || !reflect.DeepEqual(was, is) {
			t.Errorf("%s, it reads as %s", name, again)
		}
	}
}

func TestDecodeRefusesWhatIsNoReport(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "not a report",
		`{"schema": 1, "findings": [`:   "not a report",
		`{"threadDump": {}}`:            "not a report",
		`{"schema": 1, "findings": []}`: "not a report",
		`{"schema": 2, "findings": {}}`: "newer taskdump",
	} {
		if _, err := Decode(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}
