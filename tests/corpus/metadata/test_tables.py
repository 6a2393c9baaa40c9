import csv
import io
import json

import pytest

from parrotlet.corpus.metadata import list_corpus
from parrotlet.errors import InputError

ROWS = [
    ("001", "Well, it rained; we stayed in."),
    ("002", '"Come here, she said.'),
    ("003", 'He said "no", and paid 1,000 euros.'),
    ("010", 'Café au lait is all I want."'),
    ("011", "Nothing else happened that day."),
]
CLIPS = " ".join(f"wavs/{name}.wav" for name, _ in ROWS)
CLEAN = "".join(f"{name}|{text}\n" for name, text in ROWS)
RECORDS = [{"text": text, "duration": 1.5, "file_name": f"{name}.wav"} for name, text in ROWS]
ABC = "wavs/a1.wav wavs/b2.wav wavs/c3.wav"


def saved(rows, delimiter=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **options).writerows(rows)
    return out.getvalue()


def through_spreadsheet(text, delimiter, **options):
    rows = [line.split(delimiter) for line in text.splitlines()]
    return saved([row + [""] * (max(map(len, rows)) - len(row)) for row in rows], delimiter, **options)


def said(metadata):
    return [(entry.name, entry.text) for entry in metadata.entries]


def lost(metadata):
    return [str(problem) for problem in metadata.problems if problem.left_out]


FORMS = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "JSON Lines": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "a JSON array": json.dumps(RECORDS, indent=2),
    "a typed list": "".join(f"{name}{mark} {text}\n" for (name, text), mark in zip(ROWS, ".:).:", strict=True)),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "spaces and blank lines": CLEAN.replace("|", " | ").replace("\n", " \n\n  \n"),
    "full-width pipes": CLEAN.replace("|", "｜"),
    "accents apart": CLEAN.replace("é", "e\u0301"),
    "last pipe": CLEAN.replace("\n", "|\n"),
    "empty middle": CLEAN.replace("|", "||"),
    "comment": CLEAN.replace("003", "# second day | tired\n003"),
    "pipe header": "My voice\n\nID|Transcript\n" + CLEAN,
    "joined files": ("\ufeffid|text\n" + CLEAN).replace("010", "\ufeffid|text\n010"),
    "commas": saved(ROWS),
    "semicolons": saved(ROWS, ";"),
    "Unicode text": saved(ROWS, "\t").encode("utf-16"),
    "tabs with no quoting": CLEAN.replace("|", "\t"),
    "commas with no quoting": CLEAN.replace("|", ","),
    "commas with no quoting, and a header": "file, text\n" + CLEAN.replace("|", ", "),
    "spaces": CLEAN.replace("|", " "),
    "Festival": "".join('( {} "{}" )\n'.format(name, text.replace('"', '\\"')) for name, text in ROWS),
    "all quoted": saved(ROWS, quoting=csv.QUOTE_ALL),
    "pipes from a CSV writer": saved(ROWS, "|"),
    "pipes, all quoted": saved(ROWS, "|", quoting=csv.QUOTE_ALL),
    "quoted after a space": "".join('{}, "{}" \n'.format(name, text.replace('"', '""')) for name, text in ROWS),
    "sep line": "sep=;\r\n" + saved(ROWS, ";"),
    "pipes in one column": saved([line] for line in CLEAN.splitlines()),
    "pipes cut at commas": through_spreadsheet(CLEAN, ","),
    "pipes cut at semicolons": through_spreadsheet("Takes\n\n" + CLEAN, ";"),
    "pipes cut, all quoted": through_spreadsheet(CLEAN, ",", quoting=csv.QUOTE_ALL),
    "pipes padded": CLEAN.replace("\n", ",,,\n"),
    "header": saved([(" File Name ", "TEXT"), *ROWS]),
    "unknown header": saved([("Datei", "Satz"), *ROWS], ";"),
    "other order": saved([("Sentence", "Notes", "audio_path"), *((t, "ok", f"wavs\\{n}.WAV") for n, t in ROWS)]),
    "other order, no header": saved((text, name) for name, text in ROWS),
    "title and empty rows": saved([("Takes, May", ""), ("", ""), ("name", "text"), *ROWS[:2], ("", ""), *ROWS[2:]]),
    "title, no header": saved([("Takes of 2024", ""), *ROWS]),
    "empty columns": saved(("", name, "", text, "") for name, text in ROWS),
    "row numbers": saved([("", "file", "text"), *((index + 1, *row) for index, row in enumerate(ROWS))]),
    "lengths": saved((name, text, 2.5) for name, text in ROWS),
    "line break in a cell": saved((name, text.replace(" else ", "\nelse\n")) for name, text in ROWS),
    "line break in a pipe cell": saved(((name, text.replace(" else ", "\nelse ")) for name, text in ROWS), "|"),
    "notes": saved((*row, note) for row, note in zip(ROWS, ["", "redo", "", "noisy", ""], strict=True)),
    "zeros lost": saved((int(name), text) for name, text in ROWS),
    "numbers with a point": saved((float(name), text) for name, text in ROWS),
    "moved": "".join(f"C:\\Users\\me\\voice\\wavs\\{name}.mp3|{text}\n" for name, text in ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(corpus, form):
    metadata = list_corpus(corpus(CLIPS, {"metadata.csv": FORMS[form]}))
    assert (said(metadata), lost(metadata)) == (ROWS, [])
    assert {entry.speaker for entry in metadata.entries} == {None}


@pytest.mark.parametrize("text", ['"Hello there."', "And then,", "One, two, three,", '""', "a\u2028b"])
def test_marks_in_a_clean_pipe_file_are_text(corpus, text):
    metadata = list_corpus(corpus(ABC, {"metadata.csv": f'a1|Say {text}\nb2|"Fine."\nc3|So, then,\n'}))
    assert [entry.text for entry in metadata.entries] == [" ".join(f"Say {text}".split()), '"Fine."', "So, then,"]


@pytest.mark.parametrize(
    ("table", "columns", "form", "first"),
    [
        ("a1|Dr. Lee won.|Doctor Lee won.\nb2|Yes.|Yes.\nc3|No.", None, "name|raw|text", ("Doctor Lee won.", None)),
        ("a1|I won 5.|I won five.\nb2|Yes.\nc3|No.", None, "name|raw|text", ("I won five.", None)),
        ("a1|Go now.|\nb2|Yes.|Yes.\nc3|No.|No.", None, "name|raw|text", ("Go now.", None)),
        ("a1|有3个人|有三个人\nb2|你好|你好\nc3|再见|再见", None, "name|raw|text", ("有三个人", None)),
        ("a1|Ann|Ann went.\nb2|ann|Yes.\nc3|Bo|No.", None, "name|speaker|text", ("Ann went.", "Ann")),
        ("a1|Al|I am Al.\nb2|Al|So Al said.\nc3|Bo|No.", None, "name|speaker|text", ("I am Al.", "Al")),
        ("a1|小王|你好\nb2|小王|再见\nc3|小李|谢谢", None, "name|speaker|text", ("你好", "小王")),
        ("a1|Go now.|0\nb2|Yes.|0\nc3|No.|1", None, "name|text|speaker", ("Go now.", "0")),
        ("a1|7|2 go.|Two go.\nb2|7|Yes.|Yes.\nc3|8|No.|No.", None, "name|speaker|raw|text", ("Two go.", "7")),
        ("Speaker|Text|ID\nAl|Go.|a1\nAl|Hm.|b2\nBo|No.|c3", None, "speaker|text|name", ("Go.", "Al")),
        ("a1|sad|Go.\nb2|sad|Yes.\nc3|glad|No.", "name,-,text", "name|-|text", ("Go.", None)),
        ("a1|I won 5.|I won five.\nb2|Yes.|Yes.\nc3|No.|No.", "Name, Text", "name|text", ("I won 5.", None)),
        ("a1|Al|en|Go.\nb2|Al|en|Hm.\nc3|Bo|en|No.", "name,speaker,-,text", "name|speaker|-|text", ("Go.", "Al")),
    ],
)
def test_columns(corpus, table, columns, form, first):
    metadata = list_corpus(corpus(ABC, {"metadata.csv": table}), columns=columns)
    assert (metadata.layout, metadata.problems) == (f"metadata.csv, as {form}", [])
    assert (metadata.entries[0].text, metadata.entries[0].speaker) == first
    assert len({entry.speaker for entry in metadata.entries}) == (2 if first[1] else 1)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("a1|今天天气很好。|jin1 tian1 tian1 qi4 hen3 hao3.", {}, "which column is the text in line 1.*--columns"),
        ("a1,你好,请坐下来说吧。\nb2,好的,我们马上就来。\nc3,再见。", {}, "which column is the text"),
        (CLEAN.encode("cp1252"), {}, r"metadata.csv: .*not UTF-8 text \(line 4\).*--encoding"),
        ("a1|Hello.".encode("utf-16-le"), {}, r"not UTF-8 text \(line 1\).*--encoding"),
        ("a1|Hello.", {"encoding": "klingon"}, "--encoding cannot be 'klingon'"),
        ("a1|Hello.", {"encoding": "hex"}, "--encoding cannot be 'hex'"),
        ("a1|Hello.", {"columns": "name,words"}, "--columns cannot be"),
        ("a1|It boiled.|checked\nb2|Some tea?|redo\nc3|It is cold.|checked", {}, "if one is the speaker.*--columns"),
        ("a1,It boiled.,5\nb2,Some tea?,3\nc3,It is cold.,5", {}, "if one is the speaker"),
        ("ok|a1|It boiled.\nok|b2|Some tea?\nredo|c3|It is cold.", {}, "if one is the speaker"),
        ("a1|Turn left|good\nb2|Turn right|redo\nc3|Stop|good", {}, "if one is the speaker"),
        ("", {}, "metadata.csv: lists no clips"),
        ("name,text\n", {}, "metadata.csv: lists no clips"),
        ("x1|Hello.\nx2|Bye.", {}, r"csv:1: no clip is named 'x1': tried x1\.\*, wavs/x1\.\*.*like wavs/a1.wav"),
        ("1.59E+11,Hello.", {}, "a spreadsheet has rounded the name"),
        ("a1\nb2\n", {}, r"metadata.csv:1: expected name\|text"),
    ],
)
def test_what_cannot_be_read_is_named(corpus, table, options, message):
    with pytest.raises(InputError, match=message) as error:
        list_corpus(corpus(ABC, {"metadata.csv": table}), **options)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("written", ["gbk", "utf-16", "utf-8-sig"])
def test_encoding_is_the_users_unless_the_file_has_a_mark(corpus, written):
    metadata = list_corpus(corpus("a.wav", {"metadata.csv": "a|你好".encode(written)}), encoding="gbk")
    assert said(metadata) == [("a", "你好")]


def test_all_problems_come_at_once(corpus):
    table = (
        "gone1|Lost.\na1|Fine.\na1|Fine.\nb2|One.\nb2.wav|Two.\nc3|\nd4|#NAME?\ne5|Which?\nf6|Phone.\n"
        "g7|This | that.\nh8 No pipe.\ni9|...\n|No name.\n"
    )
    clips = "a1.wav b2.wav c3.wav d4.wav e5.wav e5.mp3 f6.m4a g7.wav h8.wav i9.wav"
    metadata = list_corpus(corpus(clips, {"metadata.csv": table}))
    assert said(metadata) == [("a1", "Fine.")]
    expected = [
        ":1: no clip is named 'gone1'",
        ":3: repeats metadata.csv:2",
        ":4: b2.wav is also listed at metadata.csv:5",
        ":5: b2.wav is also listed at metadata.csv:4",
        ":6: the transcript of c3.wav is empty",
        ":7: the transcript of d4.wav is a spreadsheet's error",
        ":8: could belong to e5.mp3 or e5.wav",
        ":9: f6.m4a is in a format that cannot be read: convert it to WAV",
        ":10: expected name|text, but found 'g7|This | that.'",
        ":11: expected name|text",
        ":12: the transcript of i9.wav has no words",
        ":13: the row names no clip",
        "h8.wav: has no transcript",
    ]
    for problem, words in zip(metadata.problems, expected, strict=True):
        assert words in str(problem)
        assert problem.left_out == ("repeats" not in words)


@pytest.mark.parametrize(
    ("clips", "name", "found"),
    [
        ("deep/er/Take.FLAC", "take", "deep/er/Take.FLAC"),
        ("wavs/a.b.wav", "a.b", "wavs/a.b.wav"),
        ("wavs/a.wav backup/a.wav", "a", "wavs/a.wav"),
        ("a.wav a.mp3", "./a.mp3", "a.mp3"),
        ("a.m4a a.wav", "a.m4a", "a.wav"),
        ("x/a.wav y/a.wav", "y/a", "y/a.wav"),
        ("audio/a.wav", "wavs/a.wav", "audio/a.wav"),
        ("cafe\u0301.wav", "café", "cafe\u0301.wav"),
        ("7.wav 007.wav", "7", "7.wav"),
        ("x/a.wav y/b.wav", "y/a", None),
        ("x/a.wav y/a.wav", "a", None),
        ("07.wav 007.wav", "7", None),
    ],
)
def test_names(corpus, clips, name, found):
    root = corpus(f"{clips} z.wav", {"metadata.csv": f"z|First.\n{name}|Second."})
    assert [entry.audio for entry in list_corpus(root).entries[1:]] == ([root / found] if found else [])


def test_one_row_may_be_normalised_where_the_rest_are_not(corpus):
    metadata = list_corpus(
        corpus(CLIPS, {"metadata.csv": CLEAN.replace("euros.", "euros.|He said no, and paid much.")})
    )
    assert (metadata.entries[2].text, metadata.problems) == ("He said no, and paid much.", [])


@pytest.mark.parametrize("separator", "|\t,;")
def test_unpaired_quotes_never_join_rows(corpus, separator):
    table = 'a1|"Open\nb2|Between\nc3|Shut"\n'.replace("|", separator)
    assert said(list_corpus(corpus(ABC, {"metadata.csv": table}))) == [
        ("a1", '"Open'),
        ("b2", "Between"),
        ("c3", 'Shut"'),
    ]


@pytest.mark.parametrize("delimiter", ",\t")
def test_lines_that_a_spreadsheet_took_into_one_cell_are_rows_again(corpus, delimiter):
    rows = list(csv.reader(io.StringIO('a1|One, two, "three,"\nb2|Well, four.\nc3|Five.\n')))
    table = saved([["z0|Zero.", "", "", ""], *rows], delimiter)
    metadata = list_corpus(corpus(f"{ABC} z0.wav", {"metadata.csv": table}))
    assert (said(metadata)[2:], metadata.problems) == ([("b2", "Well, four."), ("c3", "Five.")], [])
    assert metadata.entries[1].text == 'One, two, "three'


def test_a_missing_first_clip_is_no_title(corpus):
    metadata = list_corpus(corpus(CLIPS, {"metadata.csv": "intro|Hello there.\n" + CLEAN}))
    assert "no clip is named 'intro'" in lost(metadata)[0]


def test_a_near_name_never_takes_another_rows_clip(corpus):
    metadata = list_corpus(corpus("ann/1.wav", {"metadata.csv": "bo/1|His.\nann/1|Hers."}))
    assert said(metadata) == [("1", "Hers.")]
    assert "no clip is named 'bo/1'" in lost(metadata)[0]


def test_speakers_tell_clips_of_one_name_apart(corpus):
    table = "1|ann|Hers.\n1|bo|His.\n2|bo|Gone.\n3|bo|Shared."
    metadata = list_corpus(corpus("ann/1.wav ann/2.wav bo/wavs/1.wav wavs/3.wav", {"metadata.csv": table}))
    assert said(metadata) == [("ann/1", "Hers."), ("bo/wavs/1", "His."), ("3", "Shared.")]


def test_paths_may_lead_out_of_the_tables_folder(corpus):
    root = corpus("x/a.wav y/a.wav z/b.wav")
    corpus("", {"lists/train.txt": f"../x/a|One.\n{root}/y/a.wav|Two.\nz/b.wav|Three."})
    entries = list_corpus(root / "lists/train.txt").entries
    assert [entry.audio for entry in entries] == [root / "x/a.wav", root / "y/a.wav", root / "z/b.wav"]
    assert len({entry.name for entry in entries}) == 3
    assert not any(entry.name.startswith(("/", "..")) for entry in entries)
