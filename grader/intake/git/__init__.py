"""Hand-ins from git repositories."""
