package agents

import "unicode"

// bytesPerToken errs on the careful side for prose. The window's room is counted in such bytes.
const bytesPerToken = 3

// weight is the room that up to longest bytes of a text take. Digits, punctuation and
// most scripts but Latin take more tokens than their length shows, so a sample is counted.
// Where that is still too hopeful the server refuses, and the request is made again at half the size.
func weight(text string, longest int) int {
	const sampled, lettersPerToken = 1024, 5
	sample, tokens, letters := text[:min(len(text), sampled)], 0, 0
	for _, r := range sample {
		switch {
		case r < unicode.MaxASCII && unicode.IsLetter(r):
			if letters++; letters%lettersPerToken == 1 {
				tokens++
			}
			continue
		case r != ' ':
			tokens++
		}
		letters = 0
	}
	size := min(len(text), longest)
	return max(size, size*tokens*bytesPerToken/max(len(sample), 1))
}
