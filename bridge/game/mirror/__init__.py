"""Each server's maids, present and departed, and how fresh their values are. No I/O."""
