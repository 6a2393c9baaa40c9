"""What torchrun starts in the tests: `parrotlet train` on a disk for each process, or a run in which one fails."""

import os
import sys

from parrotlet.errors import ParrotletError
from parrotlet.training.distributed import process_group

if sys.argv[1] == "fail":
    try:
        with process_group() as group:
            if group.rank == 1:
                raise ParrotletError("the disk is full")
            group.wait()
    except ParrotletError as error:
        sys.exit(f"parrotlet: {error}")

from parrotlet.cli import main
from parrotlet.training.attention.recipe import AttentionRecipe
from parrotlet.training.attention.stage import AttentionStage

# Exporting and drawing are slow.
AttentionRecipe.write = lambda self, path, *_: path.write_text(os.environ["RANK"])
AttentionStage.validate = lambda self, log, progress: -progress
os.chdir(f"disk{os.environ['RANK']}")
sys.exit(main(sys.argv[1:]))
