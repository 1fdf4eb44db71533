// Package backticks measures what a Markdown code span or fence must outdo.
package backticks

// LongestRun returns the most backticks that text has in a row.
func LongestRun(text string) int {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
