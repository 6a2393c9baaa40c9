import os

import pytest

from parrotlet import InputError, OutputError
from parrotlet.files import decode, decode_stream, replacing, require_place_for

WESTERN, CHINESE = "“Café” costs €5.\r\n", "你好，世界。\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("given", [None, "cp1252"])
def test_a_byte_order_mark_decides(codec, given):
    data = f"\ufeff{WESTERN}{CHINESE}".encode(codec)
    assert decode(data, "a.txt", given) == WESTERN + CHINESE
    assert "".join(decode_stream((bytes([byte]) for byte in data), "a pipe", given)) == WESTERN + CHINESE


@pytest.mark.parametrize(
    ("name", "text", "codec"),
    [
        ("a.html", f"<meta charset=windows-1252>{WESTERN}", "cp1252"),
        ("a.HTM", f'<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">{WESTERN}', "cp1252"),
        ("a.html", f"<!-- <meta charset=big5> --><meta charset='gb2312'>{CHINESE}", "gbk"),
        ("a.html", f"<style>{'p {} ' * 2000}</style><meta charset=gbk>{CHINESE}", "gbk"),
        ("a pipe", f"<!DOCTYPE html><meta charset=gbk>{CHINESE}", "gbk"),
        ("a.txt", '<?xml version="1.0" encoding="ISO-8859-1"?><speak>Café</speak>', "latin-1"),
        ("a.html", f"<meta charset=utf-16>{WESTERN}", "utf-8"),
        ("a.md", f"<b>Write</b> `<meta charset=gbk>`. {WESTERN}", "utf-8"),
        ("a.txt", f'It opens with <?xml version="1.0" encoding="gbk"?>. {WESTERN}', "utf-8"),
    ],
    ids=range(9),
)
def test_only_html_and_xml_declare_an_encoding(name, text, codec):
    assert decode(text.encode(codec), name) == text


@pytest.mark.parametrize(
    ("text", "codec"),
    [(WESTERN, "cp1252"), (CHINESE, "gbk"), ("Hi", "utf-16-le"), ("Hi", "utf-32-le"), ("é.", "cp850")],
)
def test_any_other_encoding_is_refused_until_it_is_named(text, codec):
    with pytest.raises(InputError, match=r"a\.txt is not .*--encoding"):
        decode(text.encode(codec), "a.txt")
    assert decode(text.encode(codec), "a.txt", codec) == text


@pytest.mark.parametrize("declared", ["iso-8859-1", "windows-1252", "gb2312"])
@pytest.mark.parametrize("text", [WESTERN, CHINESE])
def test_valid_utf8_is_utf8_whatever_it_declares(declared, text):
    head = f"<!DOCTYPE html><meta charset={declared}>"
    assert decode(f"{head}{text}".encode(), "a.html") == head + text
    assert "".join(decode_stream([head.encode(), text.encode()], "a pipe")) == head + text


def test_a_wrong_declaration_can_be_overruled():
    page = f"<meta charset=windows-1252>{CHINESE}"
    assert decode(page.encode("gbk"), "a.html", "gbk") == page


def test_a_refusal_gives_the_line_or_the_unknown_name():
    with pytest.raises(InputError, match="line 3"):
        decode(b"a\nb\n\xe9\n", "a.txt")
    for name in ("klingon", "base64"):
        with pytest.raises(InputError, match=f"cannot be '{name}'"):
            decode(b"a", "a.txt", name)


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
