package desk

import (
	"context"
	"strings"

	"github.com/airlock/airlock/internal/index"
)

// SearchQuery looks for words in one repository. Nothing ever searches several at once.
type SearchQuery struct {
	Repository string `json:"repository" jsonschema:"A repository's ID, OWNER/NAME or HOST/OWNER/NAME."`
	Query      string `json:"q"`
	Limit      int    `json:"limit,omitzero" jsonschema:"From 1 to 200; 25 by default."`
}

// Search returns the issues, docs and code that fit best.
func (d Desk) Search(ctx context.Context, q SearchQuery) (page Page[index.Hit], _ error) {
	limit, err := Paging{Limit: q.Limit}.limit()
	if err != nil {
		return page, err
	} else if q.Repository == "" || strings.TrimSpace(q.Query) == "" {
		return page, invalid("a search needs a repository and some words, as q")
	}
	shelf, err := d.shelf(ctx, Within{q.Repository})
	if err == nil {
		page.Items, err = d.Bot.Index.Of(shelf.repositories[0].ID).Search(ctx, q.Query, limit)
	}
	return page, err
}
