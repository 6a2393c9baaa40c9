import numpy as np
import pytest

import parrotlet
from parrotlet.evaluation.scores import Scorers
from parrotlet.evaluation.sentences import sentences_for


@pytest.fixture(scope="session")
def finch():
    return parrotlet.load("finch", threads=1)


@pytest.fixture(scope="session")
def wren_corpus(wren, tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("corpus"), sentences_for("en")[:8]
    for index, line in enumerate(lines):
        wren.say(line, seed=5).save(folder / f"{index}.wav")
    (folder / "metadata.csv").write_text("".join(f"{index}|{line}\n" for index, line in enumerate(lines)))
    return folder


@pytest.fixture(scope="session")
def scorers():
    """In place of the downloaded models: one that likes loud speech, and one that always hears the same."""
    return Scorers(
        lambda clip: 3 + float(np.abs(clip).max()), {"deaf": lambda clips: ["the <b>boat</b> is late"] * len(clips)}
    )
