"""Forced alignment: when each word and phone of a transcript is said in its recording."""
