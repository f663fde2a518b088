"""Exact values, with a bound on their error: the answers that learners and planners are held to."""
