package desk

import (
	"context"
	"strings"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/index"
	"github.com/airlock/airlock/internal/store"
)

// SearchQuery looks for words in one repository. Nothing ever searches several at once.
type SearchQuery struct {
	Repository string `json:"repository" jsonschema:"A repository's ID, OWNER/NAME or HOST/OWNER/NAME."`
	Query      string `json:"q"`
	Limit      int    `json:"limit,omitzero" jsonschema:"From 1 to 200; 25 by default."`
}

// A Hit is an issue, a request or a place in a file, and its address.
type Hit struct {
	index.Hit
	URL string `json:"url"`
}

// Search returns the issues, docs and code that fit best.
func (d Desk) Search(ctx context.Context, q SearchQuery) (page Page[Hit], _ error) {
	limit, err := Paging{Limit: q.Limit}.limit()
	if err != nil {
		return page, err
	} else if q.Repository == "" || strings.TrimSpace(q.Query) == "" {
		return page, invalid("a search needs a repository and some words, as q")
	}
	shelf, err := d.shelf(ctx, Within{q.Repository})
	if err != nil {
		return page, err
	}
	repository := shelf.repositories[0]
	hits, err := d.Bot.Index.Of(repository.ID).Search(ctx, q.Query, limit)
	for _, hit := range hits {
		address := bot.PageOf(repository, store.TriageRun, hit.Number)
		if hit.Kind == index.Request {
			address = bot.PageOf(repository, store.ReviewRun, hit.Number)
		} else if hit.Kind != index.Issue {
			address = bot.PageOfFile(repository, hit.Path, hit.Line)
		}
		page.Items = append(page.Items, Hit{hit, address})
	}
	return page, err
}
