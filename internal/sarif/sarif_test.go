package sarif

import (
	"strings"
	"testing"
)

func TestARuleHasTheTextsThatGitHubRequires(t *testing.T) {
	tool := NewTool("")
	tool.RuleIndex("a", strings.Repeat("é", 1001))
	rule := tool.Driver.Rules[0]
	want := Message{strings.Repeat("é", 1000)}
	if rule.ShortDescription != want || rule.FullDescription != want || rule.Help != want {
		t.Errorf("got %+v", rule)
	}
}
