package journal

// Draft is the name of a journal until its start span is in it. Only a process
// that dies as it starts leaves one behind, and that has done nothing.
func Draft(path string) string { return path + ".new" }
