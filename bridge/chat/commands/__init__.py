"""The `/maid` commands that people type in a chat. `table.py` lists them."""
