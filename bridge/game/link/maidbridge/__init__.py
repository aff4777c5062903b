"""The MaidBridge dialect: JSON requests, polled and turned into the protocol's own messages.

A reply travels one way, and no step calls an earlier one:

    channel -> queries -> poller -> state -> the mirror

`channel` matches it to its request. `queries` makes a checked value of it, with `replies`. `poller`, which
chose the question with `pacing`, hands it to `state`, which tells the mirror what has changed.
`session` starts those parts and sends commands, whose outcomes `results` words.

Speech needs a connection for each maid, a `claim`. `claims` decides which are open, and `speech` turns
what happens on them into a native mod's events and commands.
"""
