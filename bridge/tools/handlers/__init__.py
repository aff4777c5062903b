"""The code of the methods that list and run tools."""
