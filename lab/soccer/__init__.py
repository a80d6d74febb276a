"""Soccer without a bus: series of matches, films, game logs and the thesis's experiments."""
