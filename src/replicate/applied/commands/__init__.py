"""The commands `check` and `plan`, with their parsers of priors, hypotheses and files."""
