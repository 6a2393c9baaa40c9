import os

import pytest

from parrotlet import OutputError
from parrotlet.files import replacing, require_place_for


@pytest.mark.parametrize(("name", "cause"), [(".", "it is a folder"), ("missing/a.voice", "folder does not exist")])
def test_a_wrong_place_is_named(tmp_path, name, cause):
    with pytest.raises(OutputError, match=cause):
        require_place_for(tmp_path / name)


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and /dev/fd")
def test_links_are_written_through(tmp_path):
    reading, writing = os.pipe()
    (tmp_path / "file").symlink_to("real")
    (tmp_path / "pipe").symlink_to(f"/dev/fd/{writing}")
    for name in ("file", "pipe"):
        with replacing(tmp_path / name) as file:
            file.write(b"new")
        assert (tmp_path / name).is_symlink()
    assert (tmp_path / "real").read_bytes() == os.read(reading, 9) == b"new"
    os.close(reading)
    os.close(writing)
