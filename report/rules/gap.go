package rules

// A Gap is something that could not be checked, with the command that captures the evidence.
type Gap struct {
	What    string `json:"what"`
	Command string `json:"command"`
	Unseen  string `json:"unseen,omitempty"` // the tasks that the process runs and no input lists, such as "coroutines"
}
