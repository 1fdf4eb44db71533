package desk

import (
	"cmp"
	"context"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/store"
)

// Repository is one that the bots have worked in.
type Repository struct {
	ID    string           `json:"id"`
	Name  string           `json:"name"`
	URL   string           `json:"url"`
	Forge config.ForgeKind `json:"forge"`
	// ServedSince is absent if no server looks after it.
	ServedSince time.Time `json:"served_since,omitzero"`
	Settings    Settings  `json:"settings"`
}

// Settings are what the operator and the repository's people have chosen. Its own file can still narrow them.
type Settings struct {
	Autonomy    config.Autonomy `json:"autonomy"`
	ChosenBy    string          `json:"autonomy_chosen_by,omitempty"`
	MaxAutonomy config.Autonomy `json:"max_autonomy"`
	Trigger     config.Trigger  `json:"review_trigger"`
}

func (d Desk) showRepository(r store.Repository) Repository {
	mandate := d.Bot.Config.MandateFor(r.Name(), r.Autonomy)
	return Repository{r.ID, r.Name(), r.ForgeURL + "/" + r.Path, r.ForgeKind, r.ServedSince, Settings{mandate.Autonomy, r.AutonomyBy, d.Bot.Config.Triage.MaxAutonomy, mandate.Trigger}}
}

// Repositories lists the caller's repositories, on one page.
func (d Desk) Repositories(ctx context.Context, q Within) (page Page[Repository], _ error) {
	shelf, err := d.shelf(ctx, q)
	for _, repository := range shelf.repositories {
		page.Items = append(page.Items, d.showRepository(repository))
	}
	return page, err
}

// RepositoryDetail is a repository, and how much of it is indexed.
type RepositoryDetail struct {
	Repository
	Issues  int           `json:"indexed_issues"`
	Files   int           `json:"indexed_files"`
	Backlog store.Backlog `json:"backlog"`
}

// Repository returns one repository.
func (d Desk) Repository(ctx context.Context, q ByID) (RepositoryDetail, error) {
	repository, err := d.Bot.Store.Repository(ctx, d.Who.Scope, q.ID)
	if err != nil {
		return RepositoryDetail{}, err
	}
	status, err := d.Bot.Index.Of(repository.ID).Status(ctx)
	backlog, uncounted := d.Bot.Store.Backlog(ctx, d.Who.Only(repository.ID))
	return RepositoryDetail{d.showRepository(repository), status.Issues, status.Files, backlog}, cmp.Or(err, uncounted)
}

// Settings returns those of one repository.
func (d Desk) Settings(ctx context.Context, q ByID) (Settings, error) {
	repository, err := d.Bot.Store.Repository(ctx, d.Who.Scope, q.ID)
	return d.showRepository(repository).Settings, err
}

// Choice changes a repository's settings.
type Choice struct {
	ByID
	Autonomy config.Autonomy `json:"autonomy,omitzero" jsonschema:"Leave it out to go back to the operator's."`
}

// Choose sets a repository's autonomy. That approves actions in advance, so it takes a person.
func (d Desk) Choose(ctx context.Context, q Choice) (Settings, error) {
	repository, err := d.Bot.Store.Repository(ctx, d.Who.Scope, q.ID)
	if err == nil {
		err = d.mayDecide(ctx, repository)
	}
	if err != nil {
		return Settings{}, err
	}
	if most := d.Bot.Config.Triage.MaxAutonomy; q.Autonomy > most {
		return Settings{}, invalid("the operator allows no more than %s\nhint: that is triage.max_autonomy", most)
	}
	if err := d.Bot.Store.SetAutonomy(ctx, q.ID, q.Autonomy, d.Who.Name); err != nil {
		return Settings{}, err
	}
	return d.Settings(ctx, q.ByID)
}
