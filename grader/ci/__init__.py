"""Pipelines on GitHub and GitLab, their outputs, and the pytest plugin."""
