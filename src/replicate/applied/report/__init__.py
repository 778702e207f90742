"""One report on a prior: the evidence, conflict with the data, and what would overturn it."""
