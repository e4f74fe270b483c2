"""The types that are copied, by library: how each is taken apart, built again, and changed in place."""
