// Package screen finds prompt injection in untrusted text and returns the text
// that a model may see.
//
// Start with [Text], or with [New] to add rules and change treatments. One pass
// reads the text as a model would: through look-alike letters, invisible
// characters, escapes, encodings and line breaks. Phrase rules and a small
// built-in model judge it, offline. What a person would not see
// (an HTML comment, alt text, concealed terminal output) is judged more harshly
// than what they would, and is always removed once flagged. Text with nothing
// of medium or high severity comes back byte for byte.
//
// Screening makes injection harder, not impossible. An attack that reads like
// an ordinary request passes, so callers must still check what the model does.
package screen
