"""What stands behind every front door: the features put together, and the way from a request to its code."""
