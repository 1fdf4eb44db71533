//go:build e2e && linux

package rig

import "encoding/json"

// Object is a JSON literal in another program's format, which tests only write.
type Object map[string]any

// String returns the object as JSON.
func (o Object) String() string {
	text, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return string(text)
}
