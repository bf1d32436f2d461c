package rig

// Log is all that the server has written to standard error. Call it while the server is stopped.
func (s *Server) Log() string { return s.log.String() }
