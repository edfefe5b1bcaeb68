package report_test

import (
	"context"
	"fmt"
	"log"

	"taskdump/parse"
	"taskdump/report"
)

func ExampleAnalyze() {
	incident, err := parse.Paths(context.Background(), []string{"../fixtures/cases/jvm21-pinned-carriers/input"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Analyze(incident, report.Options{}).Findings {
		fmt.Println(finding.Severity, finding.Kind, "in", finding.Site.Function)
	}
	// Output: critical pinning in shop.inventory.WarehouseClient.reserve
}
