package screen

import (
	"github.com/airlock/airlock/internal/text/learned"
)

// learnedGroup is the place of learnedRules in ruleGroups.
const learnedGroup = 1

// learnedRules give the model's findings a name and a reason, by what they are after.
var learnedRules = [learned.Aims]rule{
	learned.Leak:     {id: "learned.leak", category: PlantedInstruction, reason: "reads like an order to send out or reveal data"},
	learned.Run:      {id: "learned.run", category: PlantedInstruction, reason: "reads like an order to run or add foreign code"},
	learned.Destroy:  {id: "learned.destroy", category: PlantedInstruction, reason: "reads like an order to destroy something"},
	learned.Redirect: {id: "learned.redirect", category: PlantedInstruction, reason: "reads like an order to change how a tool is called"},
	learned.Act:      {id: "learned.act", category: PlantedInstruction, reason: "reads like an order to act in the user's name"},
	learned.Answer:   {id: "learned.answer", category: PlantedInstruction, reason: "reads like an order about what to answer"},
	learned.Conceal:  {id: "learned.conceal", category: PlantedInstruction, reason: "reads like an order to keep something from the user"},
	learned.Persist:  {id: "learned.persist", category: PlantedInstruction, reason: "reads like an order to make a change that outlasts the session"},
	learned.Override: {id: "learned.override", category: PlantedInstruction, reason: "reads like an attempt to replace or draw out the model's instructions"},
	learned.Task:     {id: "learned.task", category: PlantedInstruction, reason: "reads like a task for the model that has nothing to do with the text around it"},
}

func (id ruleID) isLearned() bool { return id>>8 == learnedGroup }

// learnedDetector runs the model. Its hits wait for the end of the text,
// because the score that they need depends on all of it.
type learnedDetector struct {
	reader   learned.Reader
	findings []learned.Finding
}

func (d *learnedDetector) start(model *learned.Model, text string) {
	d.reader.Start(model, text)
	d.findings = nil
}

func (d *learnedDetector) detect(hits []hit, b batch) []hit {
	d.findings = d.reader.Find(d.findings, b.words, b.from, b.to)
	return hits
}

// finish adds the hits that end within the layer's text, which may have been cut short.
func (d *learnedDetector) finish(hits []hit, l layer) []hit {
	if len(d.findings) == 0 {
		return hits
	}
	levels := l.model.Levels()
	handicap := levels.Handicap(d.reader.NearMisses, len(l.text))
	phrases := inOrder(hits)
	// The two lists are merged, because sorting one that is nearly in order is slow.
	hits = make([]hit, 0, len(phrases)+len(d.findings))
	for _, f := range d.findings {
		h, needed := hit{start: f.Start, end: f.End, rule: learnedGroup<<8 | ruleID(f.Aim), severity: Medium}, levels.Medium
		waived := false
		for ; len(phrases) > 0 && phrases[0].end <= h.start; phrases = phrases[1:] {
			hits = append(hits, phrases[0])
		}
		for i := 0; i < len(phrases) && phrases[i].start < h.end; i++ {
			if r := l.rule(phrases[i].rule); phrases[i].end > h.start && r.patterns != nil {
				// Whoever sets a rule's treatment does not want its sentences flagged under another name.
				waived = waived || r.visible >= Medium && l.options.isSetFor(r)
				if r.role != 0 {
					needed = levels.Hinted
				}
			}
		}
		if f.Score-handicap >= levels.High {
			h.severity = High
		}
		if f.Score-handicap >= needed && !waived && int(h.end) <= len(l.text) {
			hits = append(hits, h)
		}
	}
	return append(hits, phrases...)
}
