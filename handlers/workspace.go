package handlers

import (
	"net/http"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/views"
)

// MountWorkspace lets people who are signed in download the files of the workspace.
// Each is an attachment, so nothing that a model or a script wrote runs as a page.
func (s *Server) MountWorkspace(folder string) {
	s.Handle(http.MethodGet, views.WorkspacePath, func(c echo.Context) error {
		name := strings.TrimLeft(c.QueryParam("path"), "/")
		missing := agents.Refuse(agents.ErrNotFound, "the workspace has no file %q: it may have been moved or deleted since", name)
		root, err := os.OpenRoot(folder)
		if err != nil {
			return err
		}
		defer func() { _ = root.Close() }()
		// Opening a pipe would otherwise wait for its writer.
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return missing
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		if err != nil || !info.Mode().IsRegular() {
			return missing
		}
		Download(c, path.Base(name), echo.MIMEOctetStream)
		http.ServeContent(c.Response(), c.Request(), "", info.ModTime(), file)
		return nil
	})
}
