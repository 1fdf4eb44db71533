package guarding

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/airlock/airlock/internal/stats"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/screen"
)

func periods() []int { return []int{7, 30, 90, 365} }

// A period is the statistics of the last days, today included.
type period struct {
	*stats.Report
	days int
}

func (p *pages) showStats(w http.ResponseWriter, r *http.Request) error {
	days, err := strconv.Atoi(r.FormValue("days"))
	if err != nil || !slices.Contains(periods(), days) {
		days = 30
	}
	now := time.Now()
	since := time.Date(now.Year(), now.Month(), now.Day()+1-days, 0, 0, 0, 0, now.Location())
	report, err := stats.Sum(p.policy(), p.journal.Read(), stats.Query{Since: since, Now: now})
	if err != nil {
		return err
	}
	return show(w, r, statsPath, "Charts", p.statsPage(period{report, days}))
}

// chart draws the days, each cut into series by the place that seriesOf gives a kind of entry.
func (p period) chart(title string, series []web.Series, seriesOf func(stats.Kind) int) web.Chart {
	c, bars := web.Chart{Title: title, Series: series}, map[string]int{}
	for i := range p.days {
		day := p.Since.AddDate(0, 0, i)
		c.Labels, bars[day.Format(time.DateOnly)] = append(c.Labels, day.Format("Jan 2")), i
	}
	for i := range series {
		series[i].Values = make([]float64, p.days)
	}
	for kind, count := range p.Daily {
		if bar, ok := bars[kind.Day]; ok {
			series[seriesOf(kind)].Values[bar] += float64(count)
		}
	}
	return c
}

func (p period) bySeverity() web.Chart {
	series := []web.Series{{Name: "High", Tone: web.Bad}, {Name: "Medium", Tone: web.Warn}, {Name: "Low"}}
	return p.chart("Alarms by severity", series, func(k stats.Kind) int { return int(screen.High - max(k.Severity, screen.Low)) })
}

func (p period) byAction() web.Chart {
	series := []web.Series{{Name: "Call questioned", Tone: web.Bad}, {Name: "Removed", Tone: web.Info}, {Name: "Left in"}}
	return p.chart("Alarms by action", series, func(k stats.Kind) int {
		switch k.Action {
		case "ask", "deny":
			return 0
		case "redact", "quarantine", "withhold":
			return 1
		}
		return 2
	})
}

func (p period) falseAlarms() string {
	if rate := p.Reviews.FalseAlarmRate; rate != nil {
		return fmt.Sprintf("%.0f%%", 100**rate)
	}
	return "–"
}
