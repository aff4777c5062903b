"""What happened, and the maids as they were last seen: both on their way to the store, and back.

    events --> observer --> backlog --> writer --> the store --> searching --> history, news

`journal.Journal` is the door to all up to `searching`. `history` and `news` serve a caller, in the words of
`wording` and `digest`. An entry is a `Row` all the way, until a caller gets it as a `results.Entry`.

An entry and the record of the maid that it is about are written in one transaction. So after a restart the
saved state says exactly what the journal has told, and comparing it with the game repeats nothing.
"""
