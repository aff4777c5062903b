"""Touhou Little Maid in AstrBot, through a maidlink daemon's HTTP API.

`maidlink setup --astrbot` copies this package, with client.py, into AstrBot's plugin folder. It runs in
AstrBot's process, with only what AstrBot has. It is only glue: the daemon decides. AstrBot loads `main`.
"""
