package store

import "slices"

// Role is what a person may do. Each role includes those before it.
type Role string

// The roles, least first.
const (
	Viewer   Role = "viewer"
	Member   Role = "member"
	Approver Role = "approver"
	Admin    Role = "admin"
)

// Roles lists the roles, least first.
func Roles() []Role { return []Role{Viewer, Member, Approver, Admin} }

// Includes reports whether r may do all that other may. No other text is a role, or includes one.
func (r Role) Includes(other Role) bool {
	have, need := slices.Index(Roles(), r), slices.Index(Roles(), other)
	return need >= 0 && have >= need
}
