"""Would another prior change the evidence? Ranges over all priors, and paths towards one."""
