package demo

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/triage/triagetest"
)

var (
	//go:embed all:sample/shop
	shopFiles embed.FS
	//go:embed sample/labels.toml sample/issues.toml sample/requests.toml
	storyFiles embed.FS
	//go:embed sample/settings.toml
	settingsFile string
	//go:embed sample/answer.md
	chatAnswer string
)

// A story is the shop's last month.
type story struct {
	// Members may push.
	Members  []string
	Labels   []struct{ Name, Description string } `toml:"label"`
	Issues   []issue                              `toml:"issue"`
	Requests []request                            `toml:"request"`
}

// A topic is what an issue and a request have in common.
type topic struct {
	HoursAgo      int `toml:"hours_ago"`
	Author, Title string
}

func (t topic) age() time.Duration { return time.Duration(t.HoursAgo) * time.Hour }

type issue struct {
	topic
	Body  string
	Model triagetest.Answer
	// Original is the title of the issue that this one repeats.
	Original string
	Decision decision
	Closed   bool
}

// A decision is what the maintainer did with an issue's proposals. Without one, they wait.
type decision string

const approve, edit, reject decision = "approve", "edit", "reject"

type request struct {
	topic
	Description string
	// An Unannounced request has no webhook, so that the visitor is the first to review it.
	Merged, Draft, Unannounced bool
	// OutOfCredit makes the model refuse until the pages are open, so that there is a dead letter to retry.
	OutOfCredit bool                              `toml:"out_of_credit"`
	Edits       []struct{ Path, Old, New string } `toml:"edit"`
	Comments    []struct{ Author, Body string }   `toml:"comment"`
	Findings    []reviewtest.Claim                `toml:"finding"`
}

func readStory() (s story, err error) {
	err = eachFile(storyFiles, func(_ string, text []byte) error {
		return toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&s)
	})
	return s, err
}

// readShop returns the files of the first commit.
func readShop() (map[string]string, error) {
	files := map[string]string{}
	return files, eachFile(shopFiles, func(path string, text []byte) error {
		files[strings.TrimPrefix(path, "sample/shop/")] = string(text)
		return nil
	})
}

func eachFile(files embed.FS, use func(path string, text []byte) error) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := files.ReadFile(path)
		if err != nil {
			return err
		}
		return use(path, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))) // as git may check them out on Windows
	})
}

// changes returns the files of main that the request edits, as it leaves them.
func (r request) changes(main map[string]string) (map[string]string, error) {
	changed := map[string]string{}
	for _, e := range r.Edits {
		text, isChanged := changed[e.Path]
		if !isChanged {
			text = main[e.Path]
		}
		if strings.Count(text, e.Old) != 1 {
			return nil, fmt.Errorf("an edit of the sample request %q does not fit %s", r.Title, e.Path)
		}
		changed[e.Path] = strings.Replace(text, e.Old, e.New, 1)
	}
	return changed, nil
}
