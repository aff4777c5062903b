"""Touhou Little Maid in AstrBot, through a maidlink daemon's HTTP API.

`maidlink setup --astrbot` copies this package, with the kit, into AstrBot's plugin folder. It runs in
AstrBot's process, with only what AstrBot has, and is only the glue to the kit. AstrBot loads `main`.
"""
