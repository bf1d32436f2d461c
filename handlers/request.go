package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"signoff/agents/tool"
	"signoff/store"
)

const apiPrefix = "/api/v1"

const (
	// maxJSON holds the longest message, with room for its escapes.
	maxJSON    = 16 << 20
	maxNesting = 64
)

func wantsJSON(c echo.Context) bool {
	r := c.Request()
	return strings.HasPrefix(r.URL.Path, apiPrefix+"/") || under(r.URL.Path, hookPrefix) || r.URL.Path == "/ws" || r.Header.Get("Accept") == echo.MIMEApplicationJSON
}

func writeJSON(c echo.Context, status int, value any) error {
	body, err := tool.Encode(value)
	if err != nil {
		return err
	}
	return c.JSONBlob(status, append(body, '\n'))
}

// ReadJSON decodes a request's body, which may be empty. A field that into lacks is an error.
func ReadJSON(c echo.Context, into any) error {
	if c.Request().ContentLength > maxJSON {
		return &http.MaxBytesError{Limit: maxJSON}
	}
	return decodeJSON(http.MaxBytesReader(c.Response().Writer, c.Request().Body, maxJSON), into)
}

func decodeJSON(from io.Reader, into any) error {
	body, err := readText(from)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return err
	}
	if !utf8.Valid(body) {
		return invalid("the JSON is not UTF-8: save it as UTF-8")
	}
	if nesting(body) > maxNesting {
		return invalid("the JSON is nested more than %d levels deep: flatten it", maxNesting)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return invalid("the JSON must be an object, not of type %s", wrong.Value)
		}
		return invalid("the field %s cannot be of type %s: check it against the API's documentation", wrong.Field, wrong.Value)
	}
	if err != nil {
		return invalid("the JSON cannot be read (%s): correct it and send it again", strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return invalid("there is more text after the JSON: send one object")
	}
	return nil
}

// nesting is the greatest depth of the brackets outside strings.
func nesting(body []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(body); i++ {
		switch b := body[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case quoted:
		case b == '[' || b == '{':
			depth++
			deepest = max(deepest, depth)
		case b == ']' || b == '}':
			depth--
		}
	}
	return deepest
}

// readText follows a byte-order mark, and leaves all other bytes as they are.
func readText(from io.Reader) ([]byte, error) {
	return io.ReadAll(transform.NewReader(from, unicode.BOMOverride(encoding.Nop.NewDecoder())))
}

// parseForm keeps uploads in memory, which maxBody bounds.
func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); err == nil && kind == echo.MIMEMultipartForm {
		err = r.ParseMultipartForm(maxBody)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		return invalid("the form cannot be read (%v): send it again", err)
	}
	return err
}

// Upload opens the one file that a form sent under a name.
func Upload(c echo.Context, name string) (io.ReadCloser, error) {
	file, _, err := c.Request().FormFile(name)
	if err != nil {
		return nil, invalid("no file came with the form: choose one")
	}
	return file, nil
}

// Download makes the response a file to save.
func Download(c echo.Context, name, contentType string) {
	c.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	c.Response().Header().Set("Content-Type", contentType)
}

// PageOf reads ?after= and ?limit=.
func PageOf(c echo.Context) (page store.Page, err error) {
	page.After = c.QueryParam("after")
	if limit := c.QueryParam("limit"); limit != "" {
		if page.Limit, err = strconv.Atoi(limit); err != nil || page.Limit < 1 {
			return page, invalid("limit must be a whole number above 0, not %q", limit)
		}
	}
	return page, nil
}

// mapList converts a page's items, and never has nil for them.
func mapList[From, To any](list store.List[From], convert func(From) To) store.List[To] {
	return store.List[To]{Items: mapAll(list.Items, convert), Next: list.Next}
}

func mapAll[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// previousPage is the page that a form was on.
func previousPage(c echo.Context) *url.URL {
	if c.Request().Method != http.MethodPost {
		return localURL("")
	}
	return localURL(c.Request().Referer())
}

// localURL keeps only a path and query, so that it cannot lead to another site.
func localURL(target string) *url.URL {
	parsed, err := url.Parse(target)
	if err != nil {
		return &url.URL{Path: "/"}
	}
	return &url.URL{Path: "/" + strings.TrimLeft(parsed.Path, `/\`), RawQuery: parsed.RawQuery}
}

// stepParam is the step that a route's :step names. Its brackets may come escaped.
func stepParam(c echo.Context) string {
	if step, err := url.PathUnescape(c.Param("step")); err == nil {
		return step
	}
	return c.Param("step")
}
