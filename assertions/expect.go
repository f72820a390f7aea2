package assertions

// Expectation is the judgement of one of the user's own claims about a run.
type Expectation struct {
	// Name is the user's for it, or else Claim.
	Name string `json:"name"`
	// Claim is what was expected, and Found what the spans show.
	Claim string `json:"claim"`
	Found string `json:"found"`
	// Verdict is Pass, Fail or Unknown.
	Verdict Verdict `json:"verdict"`
}
