package bugs

var catalog []Bug
