package sqlerr

import "strings"

// Suggest returns e with a hint that names the candidate closest to the misspelt name, if one is close.
func (e *Error) Suggest(misspelt string, candidates []string) *Error {
	// Longer names are not typed by hand, and comparing them is quadratic.
	const longestName = 128
	if len(misspelt) > longestName {
		return e
	}
	typed := []rune(strings.ToLower(misspelt))
	best, bestDistance := "", min(3, len(typed)/2)+1
	for _, candidate := range candidates {
		if len(candidate) > longestName || candidate == misspelt {
			continue
		}
		if distance := editDistance(typed, []rune(strings.ToLower(candidate))); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return e
	}
	return e.WithHint(`Perhaps you meant "%s".`, best)
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			current[j+1] = min(replace, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
