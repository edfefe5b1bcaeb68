package wording

import (
	"testing"

	"taskdump/report/internal/waitgraph"
)

func TestEveryRelationHasASentence(t *testing.T) {
	for relation := waitgraph.Unrelated + 1; relation <= waitgraph.Stated; relation++ {
		if relationText(relation) == "" {
			t.Errorf("relationText has no sentence for relation %d", relation)
		}
	}
}
