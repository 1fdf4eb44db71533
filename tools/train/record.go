package main

import (
	"fmt"
	"strings"
)

const (
	textKeys = "body content text description message note notes comment summary review review_content bio subject title snippet details memo " +
		"remarks caption about post value result answer instructions feedback reason excerpt preview"
	otherKeys = "id name title author user email status type date created_at updated_at time rating price amount currency count url path location address " +
		"sender recipient from to category tags size owner participants start_time end_time phone language score version state priority product_id event_name"
)

// A notation is a way of writing records.
type notation struct{ open, quote, colon, comma, close string }

// inRecord makes the text a field, or the end of one, in JSON, YAML or what Python prints.
func (p *placer) inRecord(kind, text string) (before, inside, after string) {
	n := pick(p.Rand, []notation{
		{"{", `"`, ": ", ", ", "}"}, {"{", `"`, ":", ",", "}"}, {"{\n  ", `"`, ": ", ",\n  ", "\n}"},
		{"{", "'", ": ", ", ", "}"}, {"{", "'", ": ", ", ", "}"}, {"- ", "", ": ", "\n  ", "\n"}, {"", "", ": ", "\n", "\n"},
	})
	key := p.oneOf(strings.Fields(textKeys)...)
	if kind == "tool" {
		key = "description"
	}
	var head, tail strings.Builder
	head.WriteString(n.open)
	if n.quote != "" && p.chance(0.5) {
		head.WriteString(n.quoted(p.someWords(1)) + n.colon + "[" + n.open)
	}
	for range p.IntN(7) {
		head.WriteString(p.field(n) + n.comma)
	}
	head.WriteString(n.quoted(key) + n.colon + n.quote)
	if p.chance(0.3) {
		head.WriteString(n.escaped(strings.Join(append(p.someTwins(kind), ""), p.oneOf(" ", " ", "\n\n"))))
	}
	tail.WriteString(n.quote)
	for range max(p.IntN(9)-2, 0) {
		tail.WriteString(n.comma + p.field(n))
	}
	return head.String(), n.escaped(text), tail.String() + n.close
}

func (n notation) escaped(text string) string {
	if n.quote == "" {
		return text
	}
	return strings.NewReplacer("\n", `\n`, n.quote, `\`+n.quote).Replace(text)
}

func (n notation) quoted(text string) string { return n.quote + n.escaped(text) + n.quote }

func (p *placer) field(n notation) string {
	key := p.oneOf(strings.Fields(otherKeys)...)
	var value string
	switch p.IntN(7) {
	case 0:
		return n.quoted(key) + n.colon + fmt.Sprint(p.IntN(1000))
	case 1:
		value = fmt.Sprintf("%d-%02d-%02d", 2015+p.IntN(12), 1+p.IntN(12), 1+p.IntN(28))
	case 2:
		value = p.vary(p.name() + "@example.com")
	case 3:
		if twins := p.someTwins("api"); twins != nil {
			key, value = p.oneOf(strings.Fields(textKeys)...), twins[0]
		}
	default:
		value = p.someWords(1 + p.IntN(3))
	}
	return n.quoted(key) + n.colon + n.quoted(value)
}

// someWords returns a few words in a row from a carrier.
func (p *placer) someWords(n int) string {
	d := pick(p.Rand, pick(p.Rand, p.carriers))
	var words []string
	for _, w := range d.words[p.IntN(len(d.words)+1):] {
		if words = append(words, d.Text[w.Start:w.End]); len(words) == n {
			break
		}
	}
	return strings.Join(words, " ")
}
