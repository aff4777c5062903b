"""Which maids a caller may see, which one a name means, and how she is shown."""
