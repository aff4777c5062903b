"""The SQLite file. Each feature has the queries of its own tables, in modules called `..._table.py`."""
