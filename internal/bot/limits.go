package bot

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/store"
)

// A limit is a charge, and what a run says that waits for it.
type limit struct {
	store.Charge
	reason string
}

// admit holds a run that is about to do real work to the operator's limits. It sets aside what the run may still spend of
// maxCost, and returns that. A run that uses no model asks for 0.
func (a *attempt) admit(ctx context.Context, author string, maxCost float64) (budget float64, _ error) {
	if a.Attended {
		return maxCost, nil
	}
	settings := &a.Config.Serve
	if !a.run.HasTurn && !settings.Bypasses(author) {
		start, err := a.Store.TakeTurn(ctx, a.run, time.Hour/time.Duration(settings.RunsPerHour), settings.Burst)
		if err != nil {
			return 0, err
		} else if time.Until(start) > 0 {
			return 0, waitUntil(start, fmt.Sprintf("The repository has had its %d runs an hour.", settings.RunsPerHour))
		}
	}
	var counts []limit
	if !a.run.IsCounted {
		today, tomorrow := today()
		name := fmt.Sprintf("runs on %s in %s", today.Format(time.DateOnly), a.installation())
		counts = []limit{{store.Charge{Allowance: name, Amount: 1, Limit: float64(settings.RunsPerDay), Expires: tomorrow},
			fmt.Sprintf("The installation has had its %d runs a day.", settings.RunsPerDay)}}
	}
	// Earlier attempts have spent from the same cap.
	return a.reserve(ctx, counts, author, maxCost-a.run.Cost)
}

// installation stands for the owner on a forge that has none.
func (a *attempt) installation() string {
	if r := a.repository; r.Installation != 0 {
		return fmt.Sprintf("%s installation %d", r.ForgeURL, r.Installation)
	}
	owner, _, _ := strings.Cut(a.repository.Path, "/")
	return a.repository.ForgeURL + "/" + strings.ToLower(owner)
}

func today() (start, end time.Time) {
	start = time.Now().UTC().Truncate(24 * time.Hour)
	return start, start.AddDate(0, 0, 1)
}

// reserve takes the counts and the money together or not at all. The author may be empty.
func (a *attempt) reserve(ctx context.Context, counts []limit, author string, amount float64) (budget float64, _ error) {
	caps := a.moneyCaps(author)
	for _, each := range caps {
		amount = min(amount, each.Limit)
	}
	if amount <= 0 {
		caps, amount = nil, 0
	}
	for i := range caps {
		caps[i].Amount = amount
	}
	limits := append(counts, caps...) //nolint:gocritic // The caller has no further use for counts.
	charges := make([]store.Charge, len(limits))
	for i, each := range limits {
		charges[i] = each.Charge
	}
	refused, err := a.Store.Charge(ctx, a.run, charges)
	if err != nil {
		return 0, err
	} else if refused >= 0 {
		// Other runs may give back what they have set aside, and the operator may raise the limit.
		due := a.nextLook()
		if renewal := limits[refused].Expires; renewal.Before(due) {
			due = renewal
		}
		return 0, waitUntil(due, limits[refused].reason)
	}
	a.reserved = charges[len(counts):]
	return amount, nil
}

func (a *attempt) moneyCaps(author string) []limit {
	settings := &a.Config.Serve
	today, tomorrow := today()
	day, nextMonth := today.Format(time.DateOnly), today.AddDate(0, 0, 1-today.Day()).AddDate(0, 1, 0)
	capOf := func(name string, dollars float64, expires time.Time, what string) limit {
		return limit{store.Charge{Allowance: name, Limit: dollars, Expires: expires}, fmt.Sprintf("Too little is left of the $%g for %s.", dollars, what)}
	}
	caps := []limit{
		capOf("cost in "+today.Format("2006-01"), settings.MaxCostPerMonth, nextMonth, "this month"),
		capOf("cost on "+day, settings.MaxCostPerDay, tomorrow, "today"),
	}
	if author != "" && !settings.Bypasses(author) {
		name := fmt.Sprintf("cost on %s for %s/%s", day, a.repository.ForgeURL, strings.ToLower(author))
		caps = append(caps, capOf(name, settings.MaxCostPerAuthor, tomorrow, "one author today"))
	}
	return caps
}

// unspent returns what to give back. After a crash nothing is, since nobody knows what was spent.
func (a *attempt) unspent(cost float64) (refunds []store.Charge) {
	for _, charge := range a.reserved {
		charge.Amount -= cost
		refunds = append(refunds, charge)
	}
	return refunds
}

// nextLook spaces out the looks at something that only time or the operator can change.
func (a *attempt) nextLook() time.Time {
	return time.Now().Add(min(max(time.Since(a.run.Created)/2, 30*time.Second), time.Hour))
}
