"""The code of every method. `service` puts the features together, and `dispatch` finds a request's code."""
