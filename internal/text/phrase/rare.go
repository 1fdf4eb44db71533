package phrase

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

const mostRepeats = 4

// A rareStep is the words that a pattern waits for: every match holds one of
// them, with between nearest and farthest words before it.
type rareStep struct {
	keys              []word.Key
	nearest, farthest int
	cost              int
}

func isRequired(step string) bool {
	return !strings.Contains("{!~", step[:1]) && !strings.Contains("?*", step[len(step)-1:])
}

// rarestStep picks the required step that ordinary text sets off least.
func (c *compiler) rarestStep(steps []string) (rareStep, error) {
	var best rareStep
	fewest, most := 0, 0 // words matched before the step
	for _, step := range steps {
		if step[0] == '{' || step[0] == '!' {
			continue
		}
		if skipped, err := strconv.Atoi(strings.TrimLeft(step, "~")); err == nil && step[0] == '~' {
			most += skipped
			continue
		}
		phrases, err := c.expand(strings.TrimRight(step, "?*"))
		if err != nil {
			return best, err
		}
		byLength := func(a, b []word.Key) int { return len(a) - len(b) }
		longest := len(slices.MaxFunc(phrases, byLength))
		if isRequired(step) {
			if candidate := c.waitFor(phrases, fewest, most); best.keys == nil || candidate.cost < best.cost {
				best = candidate
			}
			fewest += len(slices.MinFunc(phrases, byLength))
		} else if strings.HasSuffix(step, "*") {
			longest *= mostRepeats
		}
		most += longest
	}
	if most+wordsBehind > Margin {
		return best, errors.New("it can span too many words")
	}
	return best, nil
}

func (c *compiler) waitFor(phrases [][]word.Key, fewest, most int) rareStep {
	step := rareStep{nearest: Margin}
	for _, phrase := range phrases {
		rarest := slices.MinFunc(phrase, func(a, b word.Key) int { return c.frequency[a] - c.frequency[b] })
		offset := slices.Index(phrase, rarest)
		step.keys = append(step.keys, rarest)
		step.nearest, step.farthest = min(step.nearest, fewest+offset), max(step.farthest, most+offset)
	}
	slices.Sort(step.keys)
	step.keys = slices.Compact(step.keys)
	for _, key := range step.keys {
		// Each time the word occurs, the pattern is tried from every place where it could start.
		step.cost += (c.frequency[key] + 1) * (8 + step.farthest - step.nearest)
	}
	return step
}
