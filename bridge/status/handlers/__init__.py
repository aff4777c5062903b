"""The code of the methods that show the daemon's state, once or as a stream."""
