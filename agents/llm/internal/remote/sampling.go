package remote

import "regexp"

// samplers are the families whose makers advise against greedy decoding, on which they repeat themselves.
var samplers = regexp.MustCompile(
	`(?i)qwen[3-9]|qwen-3\b|qwq|deepseek-(r1|reasoner)|gemini-[3-9]|kimi|gpt-?oss|magistral`)

// MustSample reports whether a model, known by its name or architecture, does worse at temperature 0.
func MustSample(name string) bool { return samplers.MatchString(name) }
