package rules_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"taskdump/report/rules"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md from the rules")

func TestEveryRuleExplainsItselfWithARemedy(t *testing.T) {
	for _, rule := range rules.All() {
		doc := rule.Doc()
		if !strings.HasPrefix(doc, "## "+rule.Name+"\n") || !strings.Contains(doc, "Remedy:") || strings.Count(doc, "```") < 2 {
			t.Errorf("doc/%s.md must have the rule's name as its heading, a remedy and a code example", rule.Name)
		}
	}
	if files, _ := os.ReadDir("doc"); len(files) != len(rules.All()) {
		t.Errorf("doc/ has %d files for %d rules", len(files), len(rules.All()))
	}
}

func TestTheManualHasTheRulesOwnText(t *testing.T) {
	const page = "../../docs/rules.md"
	var want strings.Builder
	want.WriteString("<!-- Made from report/rules/doc by: go test ./report/rules -update -->\n# Rules\n\n" +
		"`taskdump explain RULE` prints the same text. [Diagnosis](diagnosis.md) says how findings are ranked.\n\n" +
		"| Rule | Kind | Finds |\n|---|---|---|\n")
	for _, rule := range rules.All() {
		fmt.Fprintf(&want, "| [%s](#%[1]s) | %s | %s |\n", rule.Name, rule.Kind, rule.Summary)
	}
	for _, rule := range rules.All() {
		want.WriteString("\n" + rule.Doc())
	}
	if *update {
		if err := os.WriteFile(page, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || string(got) != want.String() {
		t.Errorf("%s is out of date (%v); run go test ./report/rules -update", page, err)
	}
}
