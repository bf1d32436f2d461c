package incidents

import "io/fs"

// Workflows holds the files of the app's workflows, at its root, for people to read and copy.
func Workflows() fs.FS { return folder("workflows") }
