package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/llm/llmtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The test is here because only the command has every app's routes.
func TestTheOpenAPIDocumentAgreesWithTheServer(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("OLLAMA_HOST", llmtest.New(llmtest.Sequence()).Ollama(t))
	f := &flags{Addr: "127.0.0.1:0", Data: t.TempDir(), Project: t.TempDir()}
	flow := "steps: [{id: a, tool: write_file, args: {path: a, content: x}}]"
	if os.Mkdir(filepath.Join(f.Data, "workflows"), 0o700) != nil || os.WriteFile(filepath.Join(f.Data, "workflows", "w.yaml"), []byte(flow), 0o600) != nil {
		t.Fatal("the workflow was not written")
	}
	s := must(startServer(t.Context(), f))
	defer func() { _ = s.stop(t.Context()) }()
	call := func(method, path, body string) []byte {
		request := must(http.NewRequest(method, s.url+"/api/v1"+path, strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+s.token)
		response := must(http.DefaultClient.Do(request)) //nolint:bodyclose // closed on the next line
		defer func() { _ = response.Body.Close() }()
		return must(io.ReadAll(response.Body))
	}
	var document struct {
		Paths map[string]map[string]struct {
			Responses map[string]struct {
				Content map[string]struct{ Schema *jsonschema.Schema }
			}
		}
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	source := strings.ReplaceAll(string(must(yaml.YAMLToJSON(call("GET", "/openapi.yaml", "")))), "#/components/schemas/", "#/$defs/")
	if err := json.Unmarshal([]byte(source), &document); err != nil {
		t.Fatal(err)
	}

	var described []string
	for path, methods := range document.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+regexp.MustCompile(`{(\w+)}`).ReplaceAllString(path, ":$1"))
		}
	}
	served := s.handler.Calls()
	if slices.Sort(served); !slices.Equal(slices.Sorted(slices.Values(described)), served) {
		t.Errorf("described: %v\nserved:    %v", slices.Sorted(slices.Values(described)), served)
	}

	fits := func(method, path string, answer []byte) {
		schema := document.Paths[path][method].Responses["200"].Content["application/json"].Schema
		if schema == nil {
			return
		}
		schema.Defs = document.Components.Schemas
		var value any
		if err := json.Unmarshal(answer, &value); err != nil || must(schema.Resolve(nil)).Validate(value) != nil {
			t.Errorf("%s %s: %v in %.300s", method, path, must(schema.Resolve(nil)).Validate(value), answer)
		}
	}
	fits("post", "/workflows/{name}/runs", call("POST", "/workflows/w/runs?wait=1m", ""))
	for path, body := range map[string]string{
		"/threads": "", "/users": `{"name":"ana","role":"member"}`, "/tokens": `{"label":"x"}`, "/incidents": `{"title":"x"}`, "/customers/import": "name\nAda\n",
	} {
		fits("post", path, call("POST", path, body))
	}
	for path, methods := range document.Paths {
		if _, listed := methods["get"]; listed && !strings.Contains(path, "{") {
			fits("get", path, call("GET", path, ""))
		}
	}
}
