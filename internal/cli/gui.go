package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/web/guarding"
	"github.com/airlock/airlock/internal/web/local"
	"github.com/airlock/airlock/internal/web/reviewing"
	"github.com/airlock/airlock/internal/workbench"
)

func newGUI() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gui [TARGET]",
		Short: "Review changes and look after the guard in your browser",
		Long: `Serve pages for reviewing and for the guard on 127.0.0.1, until Ctrl-C.

The first line of the output is a link that lets one browser in. TARGET opens a
change at once: a request's URL, owner/repo#12, or its number in this clone.`,
		Example: "  airlock gui\n  airlock gui https://github.com/acme/widgets/pull/12\n  airlock gui --port 7000 --no-browser",
		Args:    needs("at most one target", 0, 1),
	}
	launch := addLaunchFlags(cmd)
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, args []string) error {
		reviewWith, err := p.workbenchOptions()
		if err != nil {
			return err
		}
		reviewWith.Warn = newProgressLine(cmd.ErrOrStderr()).warn
		bench, err := workbench.New(cmd.Context(), reviewWith)
		if err != nil {
			return err
		}
		defer bench.Close()
		reviews := web.Link{Name: "Review", Path: "/review", Key: "g r"}
		mux := http.NewServeMux()
		reviewing.Mount(mux, bench)
		guarding.Mount(mux, p.paths, p.project)
		mux.Handle("GET /{$}", http.RedirectHandler(reviews.Path, http.StatusSeeOther))
		options := launch()
		if len(args) > 0 {
			options.Start = reviewing.PathOf(args[0])
		}
		return local.Serve(cmd.Context(), options, web.Site{Nav: []web.Link{reviews, guarding.Link()}}, web.Serve(mux))
	})
	return cmd
}

// workbenchOptions are what both screens review with.
func (p place) workbenchOptions() (reviewer.Options, error) {
	policy, err := p.userPolicy()
	if err != nil {
		return reviewer.Options{}, err
	}
	return reviewer.Options{Config: policy.Config, Paths: p.paths, Folder: p.folder, Screener: policy.Screener()}, nil
}

// addLaunchFlags defines the flags of a command that serves local pages, and returns what reads them.
func addLaunchFlags(cmd *cobra.Command) func() local.Options {
	port := cmd.Flags().Int("port", 0, "the `port` to listen on (default: any free one)")
	noBrowser := cmd.Flags().Bool("no-browser", false, "only print the link")
	return func() local.Options {
		return local.Options{Port: *port, Open: !*noBrowser, Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr()}
	}
}
