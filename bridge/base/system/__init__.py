"""All that differs between operating systems. The rest of the daemon sees plain streams and functions."""
