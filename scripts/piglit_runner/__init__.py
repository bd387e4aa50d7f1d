"""Tests Underpass with a real client (Zink) and a suite written elsewhere (piglit)."""
