"""The SQLite file. `database` owns it; the other modules each own some tables."""
