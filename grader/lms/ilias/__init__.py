"""ILIAS: the download, multi-feedback template and status file, and what goes back."""
