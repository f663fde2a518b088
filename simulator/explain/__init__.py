"""Updates, verdicts and questions as words and plain data, with no pygame."""
