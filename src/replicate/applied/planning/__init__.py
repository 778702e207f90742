"""Before there are data: how often the evidence would mislead, and the sample size needed."""
