package files

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strings"
)

type copyArgs struct {
	Source      string `json:"source"`
	Destination string `json:"destination"`
}

// path is the file to write. As with cp, a copy into a folder keeps its name.
func (a copyArgs) path(v view) string {
	name, err := v.clean(a.Destination)
	if err != nil {
		return a.Destination
	}
	info, err := v.Stat(name)
	if strings.HasSuffix(a.Destination, "/") || err == nil && info.IsDir() {
		return path.Join(name, path.Base(a.Source))
	}
	return name
}

func (a copyArgs) sentence() string {
	return fmt.Sprintf("Copy %s to %s", cmp.Or(a.Source, "a file"), cmp.Or(a.Destination, "another"))
}

func (w *Workspace) planCopy(ctx context.Context, in copyArgs) (change, error) {
	v := w.view(ctx)
	source, info, err := v.find(ctx, in.Source)
	if err != nil {
		return change{}, err
	}
	content, err := v.load(source, info)
	if err != nil {
		return change{}, err
	}
	before, err := w.snapshot(ctx, in.path(v))
	if err != nil {
		return change{}, err
	}
	if os.SameFile(info, before.info) {
		return change{}, fmt.Errorf("%s cannot be copied to itself; give another destination", source)
	}
	c := change{args: copyArgs{source, before.name}, before: before, after: content, source: source, amountsToWrite: true}
	if before.info == nil && !v.isAttached(source) {
		c.mode = permissions(info) // a private file's copy is private too
	}
	return c, nil
}
