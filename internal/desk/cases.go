package desk

import (
	"context"

	"github.com/airlock/airlock/internal/triage"
)

// A Case is the actions that one triage has proposed, and what they rest on.
type Case struct {
	Actions []Action
	Report  triage.Report
	// Body is the start of the issue as it is indexed now, and Originals are the issues that it may repeat.
	Body      string
	Originals map[int]Original
}

// Original is the indexed text of an older issue.
type Original struct{ Title, Body string }

// Cases is [Desk.Actions] with the evidence. Its last case may go on in the next page.
func (d Desk) Cases(ctx context.Context, q ActionQuery) (cases Page[Case], _ error) {
	page, err := d.Actions(ctx, q)
	if err != nil {
		return cases, err
	}
	cases.NextCursor = page.NextCursor
	for i, a := range page.Items {
		if i == 0 || a.RunID != page.Items[i-1].RunID {
			evidence, err := d.evidence(ctx, a)
			if err != nil {
				return cases, err
			}
			cases.Items = append(cases.Items, evidence)
		}
		last := &cases.Items[len(cases.Items)-1]
		last.Actions = append(last.Actions, a)
	}
	return cases, nil
}

// Case returns the case of one action, with that action alone.
func (d Desk) Case(ctx context.Context, q ByID) (Case, error) {
	a, err := d.Action(ctx, q)
	if err != nil {
		return Case{}, err
	}
	c, err := d.evidence(ctx, a)
	c.Actions = []Action{a}
	return c, err
}

func (d Desk) evidence(ctx context.Context, a Action) (c Case, _ error) {
	result, err := d.result(ctx, a.RunID)
	if err != nil || result.Triage == nil {
		return c, err
	}
	c.Report, c.Originals = *result.Triage, map[int]Original{}
	numbers := []int{a.Number}
	for _, duplicate := range c.Report.Duplicates {
		numbers = append(numbers, duplicate.Number)
	}
	issues, err := d.Bot.Store.Documents(a.RepositoryID).Issues(ctx, numbers)
	for number, issue := range issues {
		c.Originals[number] = Original{issue.Title, issue.Body}
	}
	c.Body = issues[a.Number].Body
	return c, err
}
