package api

import (
	"bytes"
	"encoding"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/server/gate"
	"github.com/airlock/airlock/internal/store"
)

var update = flag.Bool("update", false, "write openapi.json again")

// Operations returns each route as METHOD PATH.
func Operations() (all []string) {
	for _, each := range new(API).routes() {
		all = append(all, each.method+" "+each.path)
	}
	return all
}

// Description returns openapi.json.
func Description() []byte { return openAPI }

func TestTheDescriptionIsCurrent(t *testing.T) {
	written, err := describeAPI().MarshalJSON()
	want := jsontext.Value(written)
	if err == nil {
		err = want.Indent(jsontext.WithIndent(" "))
	}
	if want = append(want, '\n'); err == nil && *update {
		openAPI, err = want, os.WriteFile("openapi.json", want, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(bytes.ReplaceAll(openAPI, []byte("\r"), nil), want) {
		t.Error("openapi.json is out of date: run `go test ./internal/server/api -run Description -update`")
	}
	loaded, err := openapi3.NewLoader().LoadFromData(want)
	if err == nil {
		err = loaded.Validate(t.Context())
	}
	if err != nil {
		t.Error(err)
	}
}

func describeAPI() *openapi3.T {
	schemas := schemas{}
	doc := &openapi3.T{
		OpenAPI: "3.0.3", Servers: openapi3.Servers{{URL: Prefix}}, Security: openapi3.SecurityRequirements{{"key": {}}, {"session": {}}},
		Info: &openapi3.Info{Title: "airlock", Version: "1", Description: "The review bot and the triage bot. What lies outside the caller's repositories answers 404."},
		Components: &openapi3.Components{Schemas: openapi3.Schemas(schemas), SecuritySchemes: openapi3.SecuritySchemes{
			"key":     {Value: &openapi3.SecurityScheme{Type: "http", Scheme: "bearer"}},
			"session": {Value: &openapi3.SecurityScheme{Type: "apiKey", In: "cookie", Name: "airlock_session", Description: "Over https its name is __Host-airlock_session."}},
		}},
	}
	signIn := route{method: http.MethodPost, path: "/session", summary: "Trade a one-time code for a session", in: reflect.TypeFor[signInRequest](), out: reflect.TypeFor[store.Credential]()}
	for _, each := range append(new(API).routes(), signIn) {
		answer := openapi3.NewResponse().WithDescription("OK")
		if each.out != nil {
			answer.WithJSONSchemaRef(schemas.of(each.out))
		}
		refusal := openapi3.NewResponse().WithDescription("A refusal").WithJSONSchemaRef(schemas.of(reflect.TypeFor[gate.Problem]()))
		operation := &openapi3.Operation{
			Summary: each.summary, Responses: openapi3.NewResponses(openapi3.WithName("200", answer), openapi3.WithName("default", refusal)),
			OperationID: strings.ToLower(each.method) + strings.NewReplacer("/{id}", "_one", "/", "_", ".", "_").Replace(each.path),
		}
		if each.serve == nil {
			operation.Security = &openapi3.SecurityRequirements{}
		}
		if each.in != nil {
			describeInput(operation, each.method, schemas.object(each.in))
		}
		doc.AddOperation(each.path, each.method, operation)
	}
	return doc
}

func describeInput(operation *openapi3.Operation, method string, in *openapi3.Schema) {
	if id, ok := in.Properties["id"]; ok {
		operation.AddParameter(openapi3.NewPathParameter("id").WithSchema(id.Value))
		delete(in.Properties, "id")
		in.Required = slices.DeleteFunc(in.Required, func(name string) bool { return name == "id" })
	}
	if method != http.MethodGet && len(in.Properties) > 0 {
		operation.RequestBody = &openapi3.RequestBodyRef{Value: openapi3.NewRequestBody().WithJSONSchema(in)}
		return
	}
	for _, name := range slices.Sorted(maps.Keys(in.Properties)) {
		operation.AddParameter(openapi3.NewQueryParameter(name).WithSchema(in.Properties[name].Value).WithRequired(slices.Contains(in.Required, name)))
	}
}

// schemas describes Go types as JSON v2 writes them.
type schemas openapi3.Schemas

func enum[T any](values ...T) (reflect.Type, []any) {
	var names []any
	for _, value := range values {
		names = append(names, fmt.Sprint(value))
	}
	return reflect.TypeFor[T](), names
}

func enums() map[reflect.Type][]any {
	all := map[reflect.Type][]any{}
	add := func(t reflect.Type, names []any) { all[t] = names }
	add(enum(store.Kinds()...))
	add(enum(store.States()...))
	add(enum(store.ActionStates()...))
	add(enum(action.Low, action.Medium, action.High))
	add(enum(config.NoTriage, config.Suggest, config.AutoLowRisk, config.FullAuto))
	add(enum(config.AddLabels, config.SuggestAssignee, config.Comment, config.LinkDuplicate, config.CloseDuplicate))
	return all
}

func (s schemas) of(t reflect.Type) *openapi3.SchemaRef {
	var schema *openapi3.Schema
	switch {
	case t.Kind() == reflect.Pointer:
		return s.of(t.Elem())
	case t == reflect.TypeFor[time.Time]():
		schema = openapi3.NewDateTimeSchema()
	case t.Kind() == reflect.String || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		schema = openapi3.NewStringSchema().WithEnum(enums()[t]...)
	case t.Kind() == reflect.Bool:
		schema = openapi3.NewBoolSchema()
	case t.Kind() == reflect.Float64:
		schema = openapi3.NewFloat64Schema()
	case t.Kind() == reflect.Slice:
		schema = openapi3.NewArraySchema()
		schema.Items = s.of(t.Elem())
	case t.Kind() == reflect.Map:
		schema = openapi3.NewObjectSchema()
		schema.AdditionalProperties.Schema = s.of(t.Elem())
	case t.Kind() == reflect.Struct:
		generic, argument, _ := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
		name := path.Base(t.PkgPath()) + "." + strings.TrimPrefix(path.Ext(argument), ".") + generic
		s[name] = s.object(t).NewRef()
		return openapi3.NewSchemaRef("#/components/schemas/"+name, nil)
	default:
		schema = openapi3.NewIntegerSchema()
	}
	return schema.NewRef()
}

func (s schemas) object(t reflect.Type) *openapi3.Schema {
	object := openapi3.NewObjectSchema()
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		property := s.of(field.Type)
		if property.Value != nil {
			property.Value.Description = field.Tag.Get("jsonschema")
		}
		if object.Properties[name] = property; !strings.Contains(options, "omit") {
			object.Required = append(object.Required, name)
		}
	}
	return object
}
