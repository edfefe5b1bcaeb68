package report

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"taskdump/report/internal/view"
	"taskdump/report/rules"
)

// maxStack and maxSymptoms keep a finding readable.
const (
	maxStack    = 128
	maxSymptoms = 10
)

// describe turns a root cause into a finding that no longer refers to the graph.
func describe(v *view.View, c *cause) Finding {
	f := Finding{
		ID: identify(v, c.Finding), Kind: c.Kind, Severity: c.severity(), Title: c.Title, Tasks: c.Tasks,
		Site: frameOf(v, c.Site), Rule: c.Rule, Basis: Inferred,
		Doing: c.Doing, StartedAt: optionalFrame(v, c.Starter), Why: slices.Clone(c.Why), So: c.So, Fix: c.Fix,
		ExpectedWaitSeconds: round(c.Wait.Seconds()), LostSeconds: round(c.Lost.Seconds()), EstimatedBytes: c.Memory,
	}
	f.Instances = []Instance{{Process: v.Name, Severity: f.Severity, Tasks: f.Tasks}}
	if c.Proved {
		f.Basis = Proved
	}
	if chain := c.chain(); len(chain) > 1 {
		f.Chain = chain
	}
	if c.Stack != nil {
		for _, frame := range c.Stack.Frames[:min(len(c.Stack.Frames), maxStack)] {
			f.Stack = append(f.Stack, frameOf(v, frame))
		}
	}
	if g := c.Growth; g != nil {
		f.Growth = &Growth{g.Counts, round(60 * g.PerSecond), round(g.Doubles.Seconds())}
	}
	f.addSymptoms(v, c, c)
	return f
}

// addSymptoms lists what root explains. Another rule's sight of the very same fault is more evidence.
func (f *Finding) addSymptoms(v *view.View, root, c *cause) {
	for _, symptom := range c.symptoms {
		switch {
		case symptom.Severity < rules.Warning:
		case identify(v, symptom.Finding) == f.ID && len(symptom.Cause) == 0 && len(f.Why) < maxSymptoms:
			f.Why = append(f.Why, symptom.Why[0])
		case isNews(symptom, root) && len(f.Symptoms) < maxSymptoms && !slices.Contains(f.Symptoms, symptom.Title):
			f.Symptoms = append(f.Symptoms, symptom.Title)
		}
		f.addSymptoms(v, root, symptom)
	}
}

// isNews reports whether a symptom says more than that the root's own tasks are there.
func isNews(symptom, root *cause) bool {
	told := view.Union(root.Cause, root.Victims).Members()
	if symptom.Kind == rules.Saturation && len(symptom.Victims) == 0 {
		return true // A full pool tells what else has stopped.
	}
	return len(symptom.Cause) == 0 || !symptom.Cause.Most(told) || len(symptom.Victims) > 0 && !symptom.Victims.Most(told)
}

// identify leaves out lines, addresses and the numbering of closures, which change between builds.
func identify(v *view.View, f *rules.Finding) string {
	sum := sha256.Sum256([]byte(string(f.Kind) + "\x00" + v.Enclosing(f.Site) + "\x00" + f.Subject))
	return hex.EncodeToString(sum[:4])
}

func round(x float64) float64 { return math.Round(x*100) / 100 }
