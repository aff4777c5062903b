"""`maidlink demo`: the simulator and the daemon as two processes, and a checked tour of them."""
