// Package static embeds the styles and scripts of Signoff's pages.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"sync"
	"time"
)

// Prefix is the path under which the files are served.
const Prefix = "/static/"

// Styles is the one style sheet: all of css/, joined in order of name.
const Styles = "app.css"

//go:embed *.js *.svg css/*.css
var embedded embed.FS

type bundle struct {
	files   map[string][]byte
	version string
}

var load = sync.OnceValue(func() bundle {
	files, hash := map[string][]byte{}, sha256.New()
	// Reading an embedded tree cannot fail.
	_ = fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			content, _ := embedded.ReadFile(name)
			if path.Ext(name) == ".css" {
				name = Styles
			}
			files[name] = append(files[name], content...)
			hash.Write(content)
		}
		return nil
	})
	return bundle{files, hex.EncodeToString(hash.Sum(nil)[:6])}
})

// URL is where a file is served. It changes with the content of any, so browsers keep them for good.
func URL(name string) string { return Prefix + load().version + "/" + name }

// Serve answers a request for a URL.
func Serve(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	content, found := load().files[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	if r.URL.Path == URL(name) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
