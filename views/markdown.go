package views

import (
	"bufio"
	"cmp"
	"html"
	"io"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// Texts beyond these sizes are shown plain, which takes time in proportion to their length.
const (
	longestMarkdown    = 512 << 10
	longestHighlighted = 32 << 10
)

var markdownParser = goldmark.New(
	goldmark.WithExtensions(
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), // the CSP allows no inline style
		extension.Strikethrough, extension.Linkify,
	),
	goldmark.WithRendererOptions(markup.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(untrusted{}, 1))),
)

// Markdown renders text that nobody vouches for: its HTML is shown as text, and
// it makes the browser fetch nothing.
func Markdown(text string) templ.Component { return templ.Raw(markdownHTML(text)) }

func markdownHTML(text string) string {
	var out strings.Builder
	// Goldmark would take a buffer of 4 KB for each text, and a streaming reply is many short ones.
	if len(text) > longestMarkdown || markdownParser.Convert([]byte(text), bufio.NewWriterSize(&out, 256)) != nil {
		return plainHTML(text)
	}
	return out.String()
}

func plainHTML(text string) string { return `<p class="plain">` + html.EscapeString(text) + `</p>` }

// untrusted renders the nodes that could run or fetch something, and code. It
// ignores write errors, since goldmark reports them when it flushes.
type untrusted struct{}

func (untrusted) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	for kind, render := range map[ast.NodeKind]func(source []byte, node ast.Node) string{
		ast.KindHTMLBlock: htmlBlock, ast.KindRawHTML: inlineHTML, ast.KindImage: image,
		ast.KindFencedCodeBlock: codeBlock, ast.KindCodeBlock: codeBlock, ast.KindAutoLink: autoLink,
	} {
		to.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering {
				_, _ = io.WriteString(w, render(source, node))
			}
			return ast.WalkSkipChildren, nil
		})
	}
	to.Register(ast.KindLink, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		tag := "</a>"
		if entering {
			tag = anchor(string(node.(*ast.Link).Destination))
		}
		_, _ = io.WriteString(w, tag)
		return ast.WalkContinue, nil
	})
}

func htmlBlock(source []byte, node ast.Node) string {
	text := string(node.Lines().Value(source))
	if block := node.(*ast.HTMLBlock); block.HasClosure() {
		text += string(block.ClosureLine.Value(source))
	}
	return plainHTML(text)
}

func inlineHTML(source []byte, node ast.Node) string {
	return html.EscapeString(string(node.(*ast.RawHTML).Segments.Value(source)))
}

func image(source []byte, node ast.Node) string {
	var words strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if text, ok := child.(*ast.Text); ok {
			words.Write(text.Value(source))
		}
	}
	return html.EscapeString("![" + words.String() + "](" + string(node.(*ast.Image).Destination) + ")")
}

func autoLink(source []byte, node ast.Node) string {
	link := node.(*ast.AutoLink)
	target := string(link.URL(source))
	if link.AutoLinkType == ast.AutoLinkEmail {
		target = "mailto:" + target
	}
	return anchor(target) + html.EscapeString(string(link.Label(source))) + "</a>"
}

// anchor links only to the web and to mail, and shows where it leads.
func anchor(target string) string {
	parsed, err := url.Parse(target)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" && parsed.Scheme != "mailto" {
		return "<a>"
	}
	target = html.EscapeString(target)
	return `<a href="` + target + `" title="` + target + `" target="_blank" rel="noopener noreferrer nofollow">`
}

func codeBlock(source []byte, node ast.Node) string {
	var language string
	if fenced, ok := node.(*ast.FencedCodeBlock); ok {
		language = string(fenced.Language(source))
	}
	return codeHTML(language, string(node.Lines().Value(source)))
}

// codeHTML is a highlighted block with a button that copies it.
func codeHTML(language, code string) string {
	return `<div class="code"><div class="code-bar"><span>` + html.EscapeString(cmp.Or(language, "text")) +
		`</span><button type="button" class="quiet scripted" data-copy>Copy</button></div><pre tabindex="0"><code>` +
		highlight(language, code) + `</code></pre></div>`
}

func highlight(language, code string) string {
	if language == "" || len(code) > longestHighlighted {
		return html.EscapeString(code)
	}
	lexer := lexers.Get(language)
	if lexer == nil {
		return html.EscapeString(code)
	}
	tokens, err := chroma.Coalesce(lexer).Tokenise(nil, code)
	if err != nil {
		return html.EscapeString(code)
	}
	var out strings.Builder
	for token := range tokens.Stdlib() {
		if class := tokenClass(token.Type); class != "" {
			out.WriteString(`<span class="` + class + `">` + html.EscapeString(token.Value) + `</span>`)
		} else {
			out.WriteString(html.EscapeString(token.Value))
		}
	}
	return out.String()
}

func tokenClass(token chroma.TokenType) string {
	switch {
	case token.InCategory(chroma.Keyword):
		return "keyword"
	case token.InCategory(chroma.Comment):
		return "comment"
	case token.InSubCategory(chroma.LiteralString):
		return "string"
	case token.InSubCategory(chroma.LiteralNumber):
		return "number"
	case token == chroma.NameFunction || token == chroma.NameTag || token == chroma.NameBuiltin || token == chroma.NameClass:
		return "name"
	}
	return ""
}
