package model

// A Fleet sums up all that went into a merged report.
type Fleet struct {
	Seen
	Instances int         `json:"instances"`
	Live      int         `json:"live_instances,omitzero"` // those in the latest dumps of their service
	Series    int         `json:"series"`                  // the processes that were diagnosed: one or more for each instance
	Tasks     int         `json:"tasks"`                   // in the newest dump of each instance
	Services  []Service   `json:"services"`
	Inputs    InputCounts `json:"inputs"`
}

// InputCounts counts files by their status.
type InputCounts struct {
	OK      int `json:"ok"`
	Partial int `json:"partial"`
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
}

// Add counts one input.
func (c *InputCounts) Add(input *Input) {
	switch input.Status {
	case "ok":
		c.OK++
	case "partial":
		c.Partial++
	case "skipped":
		c.Skipped++
	default:
		c.Failed++
	}
}

// Total returns the number of files.
func (c InputCounts) Total() int { return c.OK + c.Partial + c.Skipped + c.Failed }

// A Service is one service's share of a fleet or of a finding.
type Service struct {
	Name      string `json:"name"` // empty if the paths name none
	Instances int    `json:"instances"`
	Live      int    `json:"live_instances,omitzero"` // all of the service's that are in its latest dumps
	Tasks     int    `json:"tasks"`
	Seen
}
