package report

type JUnitSuites = junitSuites
