"""Teachers and students as networks, for synthetic data, MNIST and SARCOS."""
