"""Methods that learn from experience, one a file. `shared/` has what several of them use."""
