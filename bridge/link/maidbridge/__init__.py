"""The MaidBridge dialect: JSON requests, polled and turned into the protocol's own messages.

`session` starts the parts. `poller` asks, as `schedule` and `budget` allow; `channel` carries the
request; `replies` reads the answer; `picture` feeds it to the mirror. `results` words a call's outcome.
"""
