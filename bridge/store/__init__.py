"""The SQLite file. `database` owns it; `bindings`, `values` and `maids` each own their tables."""
