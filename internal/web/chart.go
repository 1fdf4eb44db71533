package web

import (
	"fmt"
	"math"
)

// A Chart is stacked bars over time.
type Chart struct {
	Title string
	// Labels name the bars, and each series has a value for each.
	Labels []string
	Series []Series
	// Format writes a value. By default it is a whole number.
	Format func(float64) string
}

// A Series is one colour of a chart.
type Series struct {
	Name   string
	Tone   Tone
	Values []float64
}

func (c Chart) format(value float64) string {
	if c.Format == nil {
		return Number(int(math.Round(value)))
	}
	return c.Format(value)
}

// below sums the series that lie under one.
func (c Chart) below(series, bar int) (sum float64) {
	for _, each := range c.Series[:series] {
		sum += each.Values[bar]
	}
	return sum
}

// top is the end of the axis: a round number whose half is round too. It is 0 if there is nothing to draw.
func (c Chart) top() (tallest float64) {
	for bar := range c.Labels {
		tallest = max(tallest, c.below(len(c.Series), bar))
	}
	if tallest == 0 {
		return 0
	} else if c.Format == nil && tallest < 2 {
		return 2
	}
	step := 2 * math.Pow(10, math.Floor(math.Log10(tallest/2)))
	return math.Ceil(tallest/step) * step
}

// Percent writes a share as a length for SVG, whose attributes the content security policy allows where styles are not.
func Percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
