package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/llm/catalog"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/screen"
)

func newModels() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List the models that a review can use",
		Long: `Ask every provider that is set up for its models, and show which ones a review
would use. It costs nothing. It exits 2 if a provider fails or none is chosen.`,
		Example: "  airlock models\n  airlock models --format json",
		Args:    noArguments(),
	}
	format := addFormat(cmd)
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, _ []string) error {
		policy, err := p.userPolicy()
		if err != nil {
			return err
		}
		models := catalog.New(policy.Services, os.Getenv)
		choice, unchosen := models.Choose(cmd.Context(), "")
		listings := models.List(cmd.Context(), choice)
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		show := printModels
		if format.value == "json" {
			show = report.JSON[[]catalog.Listing]
		}
		problems := []error{show(cmd.OutOrStdout(), listings)}
		for _, listing := range listings {
			if unchosen != nil && listing.Error == unchosen.Error() {
				unchosen = nil // once is enough
			}
			if listing.Error != "" {
				problems = append(problems, fmt.Errorf("%s: %s", listing.Provider, listing.Error))
			}
		}
		return errors.Join(append(problems, unchosen)...)
	})
	return cmd
}

func printModels(w io.Writer, listings []catalog.Listing) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	heading := "MODEL\tCONTEXT\t$ PER MILLION IN/OUT\tUSED FOR\n"
	for _, listing := range listings {
		for _, model := range listing.Models {
			context, price := "unknown", "unknown"
			if model.Context > 0 {
				context = strconv.Itoa(model.Context)
			}
			if model.Price != nil {
				price = fmt.Sprintf("%g/%g", model.Price.Input, model.Price.Output)
			}
			fmt.Fprintf(table, "%s%s\t%s\t%s\t%s\n", heading, screen.Reveal(listing.Provider+"/"+model.ID), context, price, strings.Join(model.Roles, ", "))
			heading = ""
		}
	}
	return table.Flush()
}
