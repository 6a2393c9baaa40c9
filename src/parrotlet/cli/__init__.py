"""The `parrotlet` command. Each subcommand is a module with `configure(parser)` and `run(arguments)`."""

from parrotlet.cli.main import main

__all__ = ["main"]
