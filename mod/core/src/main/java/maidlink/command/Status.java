package maidlink.command;

import maidlink.link.Trouble;

/** How the mod is doing. The trouble is null while the link is up, and until the first attempt has ended. */
public record Status(boolean linked, Trouble trouble, double meanTickMs, double longestTickMs) {}
