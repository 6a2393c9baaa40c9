"""The time and memory of every feature. `processes`, `corpora` and `archives` serve the other benchmarks too."""
