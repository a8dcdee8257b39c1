"""Lessons, drills, and finding out why a number is different."""
