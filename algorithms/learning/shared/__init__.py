"""What several learning methods use: exploration, schedules, traces, features and explanations."""
