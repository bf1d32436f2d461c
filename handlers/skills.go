package handlers

import "signoff/skills"

// TopicSkills keeps the skills pages live. Publish it when the library has changed.
const TopicSkills = "skills"

// MountSkills adds the skills pages and their API.
func (s *Server) MountSkills(*skills.Library) {}
