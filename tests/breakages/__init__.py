"""Ways to break each method, placebo and metric, and what must notice each of them."""
