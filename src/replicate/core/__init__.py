"""The papers' inferences for any prior and any size, with the papers' own three models."""
