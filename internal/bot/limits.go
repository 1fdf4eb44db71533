package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/store"
)

// A limit is a charge, and what a run says that waits for it.
type limit struct {
	store.Charge
	reason string
}

// maxCost is what the run may still spend: earlier attempts have spent from the same cap.
func (a *attempt) maxCost() float64 {
	switch {
	case a.run.Kind != store.TriageRun:
		return a.Config.Review.MaxCost - a.run.Cost
	case a.models.triageUsesOne() || a.Config.Triage.Embeddings != "":
		return a.Config.Triage.MaxCost - a.run.Cost
	}
	return 0
}

// admit holds a run that is about to do real work to the operator's limits. It sets aside what the run may spend, and returns that.
func (a *attempt) admit(ctx context.Context, author string) (budget float64, _ error) {
	if a.Attended {
		return a.maxCost(), nil
	}
	settings := &a.Config.Serve
	if !a.run.HasTurn && !settings.Bypasses(a.repository.ForgeURL, author) {
		start, err := a.Store.TakeTurn(ctx, a.run, settings.Interval(), settings.Burst)
		if err != nil {
			return 0, err
		} else if time.Until(start) > 0 {
			return 0, waitUntil(start, fmt.Sprintf("The repository has had its %d runs an hour.", settings.RunsPerHour))
		}
	}
	return a.reserve(ctx, a.dailyCount(), author)
}

// isStillCapped spares the forge the calls of a run that would only have to wait again.
func (a *attempt) isStillCapped(ctx context.Context) error {
	if !a.run.HasTurn || a.Attended {
		return nil
	}
	caps, _ := a.moneyCaps(a.run.Author)
	limits := append(a.dailyCount(), caps...)
	refused, err := a.Store.WouldRefuse(ctx, chargesOf(limits))
	if err != nil || refused < 0 {
		return err
	}
	return a.waitFor(limits[refused])
}

func (a *attempt) dailyCount() []limit {
	if a.run.IsCounted {
		return nil
	}
	today, tomorrow := today()
	name, most := fmt.Sprintf("runs on %s in %s", today.Format(time.DateOnly), a.installation()), a.Config.Serve.RunsPerDay
	return []limit{{store.Charge{Allowance: name, Amount: 1, Limit: float64(most), Expires: tomorrow}, fmt.Sprintf("The installation has had its %d runs a day.", most)}}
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
func (a *attempt) reserve(ctx context.Context, counts []limit, author string) (budget float64, _ error) {
	caps, budget := a.moneyCaps(author)
	limits := slices.Concat(counts, caps)
	if refused, err := a.Store.Charge(ctx, a.run, chargesOf(limits)); err != nil {
		return 0, err
	} else if refused >= 0 {
		return 0, a.waitFor(limits[refused])
	}
	a.reserved = chargesOf(caps)
	return budget, nil
}

func chargesOf(limits []limit) (charges []store.Charge) {
	for _, each := range limits {
		charges = append(charges, each.Charge)
	}
	return charges
}

// waitFor looks again before the limit is renewed: other runs may give back what they have set aside, and the operator may raise it.
func (a *attempt) waitFor(reached limit) error {
	if due := a.nextLook(); due.Before(reached.Expires) {
		return waitUntil(due, reached.reason)
	}
	return waitUntil(reached.Expires, reached.reason)
}

// moneyCaps returns the charges for a budget, which is no more than any of them could ever allow.
func (a *attempt) moneyCaps(author string) (_ []limit, budget float64) {
	if budget = a.maxCost(); budget <= 0 {
		return nil, 0
	}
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
	if author != "" && !settings.Bypasses(a.repository.ForgeURL, author) {
		name := fmt.Sprintf("cost on %s for %s/%s", day, a.repository.ForgeURL, strings.ToLower(author))
		caps = append(caps, capOf(name, settings.MaxCostPerAuthor, tomorrow, "one author today"))
	}
	for _, each := range caps {
		budget = min(budget, each.Limit)
	}
	for i := range caps {
		caps[i].Amount = budget
	}
	return caps, budget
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
