"""Further models, one to a file. Each supplies ingredients and does no inference."""
