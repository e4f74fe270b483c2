"""Private. Output for CI systems, ready pipelines, Gradescope and the pytest plugin."""
