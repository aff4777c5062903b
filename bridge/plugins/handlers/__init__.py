"""Where plugins meet the service: the entries for their hooks, and the requests that they make."""
