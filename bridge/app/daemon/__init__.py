"""Puts the parts together, and runs them as a process."""
