"""All of the distillation that needs no Kokoro. Where speech is wanted, wren stands in for it."""

import copy
import hashlib
import itertools
import json
import types

import msgspec
import numpy as np
import pytest
import torch

import parrotlet
from parrotlet.audio.framing import RATE
from parrotlet.convert.fast_voice import model_of
from parrotlet.corpus.prompts import prompts
from parrotlet.errors import InputError, OutputError
from parrotlet.models.fast_voice import FastVoice
from parrotlet.models.fast_voice.discriminators import Discriminators
from parrotlet.models.fast_voice.voice import speaking_as
from parrotlet.text.tokens import parse_tokens
from parrotlet.text.words import Phone
from parrotlet.training.distributed import ProcessGroup, launch_fabric
from parrotlet.training.fast_voice.features import Sentences, ids_of, sound_of
from parrotlet.training.fast_voice.losses import predicted
from parrotlet.training.log import NullDisplay
from parrotlet.training.trainer import StageTrainer
from parrotlet.voices.catalogue import bundled_voice
from recipes.distil import examples as examples_module
from recipes.distil import student as student_module
from recipes.distil.augmentation import roughened
from recipes.distil.examples import gathered
from recipes.distil.kokoro import Files
from recipes.distil.plan import presets, read_plan
from recipes.distil.resizing import resized
from recipes.distil.sentences import MAX_TOKENS, lines_for, lines_of
from recipes.distil.spelling import spelled
from recipes.distil.stages import stages_of, steps_of
from recipes.distil.student import SCRATCH, Student
from recipes.distil.teacher import drawn_through
from recipes.distil.timing import token_edges

SYMBOLS = bundled_voice("wren").manifest.settings["symbols"]
KOKORO_CHARACTERS = set("$ ;:,.!?—…AIOTWYᵊᵻabdefhijklmnopstuvwxyzɑɐæɔɕðʤəɚɛɜɡɥɨɪŋθɹɻʂʃʧʊʌɤʒʔʦʨꭧˈˌʰ↓→↗↘")
PLAN = msgspec.structs.replace(
    read_plan("tiny", None, None), sentences=7, heard_sentences=3, fast_sentences=2, batch_seconds=4
)


@pytest.mark.parametrize(
    ("tokens", "spelling"),
    [
        ("^ h ɛ/2 l O/1 , | w ɔ/1 T ə ɹ ? $", "$hˌɛlˈO, wˈɔTəɹ?$"),
        ("^ zh:n zh:i/4 zh:h zh:ao/5 | zh:sh zh:iii/6 zh:j zh:ie/6 . $", "$ni↗xau↓ ʂɨ↘ʨje↘.$"),
        ("^ zh:zh zh:uang/3 zh:z zh:ii/7 | zh:q zh:van/4 $", "$ꭧwa→ŋʦɨ ʨʰɥɛ↗n$"),
        ("^ zh:o/6 , | zh:b zh:o/3 zh:o/7 $", "$ɔ↘, pwo→ɔ$"),
        ("^ zh:n zh:a/5 zh:er/7 | A/1 $", "$na↓ɚ ˈA$"),
    ],
)
def test_tokens_are_spelled_as_kokoro_has_them(tokens, spelling):
    assert "".join(spelled(parse_tokens(tokens))) == spelling


def test_every_symbol_has_a_spelling_in_kokoros_characters():
    def tones_of(symbol):
        if not symbol.startswith("zh:"):
            return range(3)
        return range(3, 8) if symbol[3] in "aeiouv" else [0]

    phones = [Phone(symbol, tone) for symbol in SYMBOLS[3:] for tone in tones_of(symbol)]
    spellings = spelled(phones)
    assert len(spellings) == len(phones)
    assert all(spellings)
    assert set("".join(spellings)) <= KOKORO_CHARACTERS


@pytest.mark.parametrize("lead_in", [[], [1.0] * 9 + [0.1] * 20])
def test_token_ends_move_to_the_sounds_and_pauses_go_to_marks(lead_in):
    phones = parse_tokens("^ s O/1 , | n O/1 . $")
    ends = len(lead_in) + np.cumsum([12, 2, 12, 2, 2, 2, 14, 7, 1])
    level = np.array(lead_in + [0] * 8 + [1] * 9 + [0] * 9 + [1] * 10 + [0] * 18, np.float32)
    edges = token_edges(phones, ends, level) - len(lead_in)
    assert edges.tolist() == [6, 8, 12, 17, 26, 28, 30, 36, 38, 39]


def test_every_token_keeps_a_step_whatever_the_levels():
    phones, chance = parse_tokens("^ A/1 — b I/1 , | O/1 ! $"), np.random.default_rng(0)
    for _ in range(500):
        ends = 7 + chance.integers(1, 5, len(phones)).cumsum()
        level = chance.random(ends[-1], np.float32) * chance.choice([0.1, 0.6, 5])
        edges = token_edges(phones, ends, level)
        assert np.diff(edges).min() >= 1
        assert edges[0] >= 0
        assert edges[-1] <= len(level)


def test_pitch_is_drawn_through_unvoiced_sounds_and_their_slopes():
    pitch = drawn_through(np.array([0, 100, 100, 100, 90, 20, -1, 150, 200, 200], np.float32))
    assert pitch.voiced.tolist() == [False, False, True, True, False, False, False, False, True, True]
    np.testing.assert_allclose(pitch.hz, 100 * 2 ** np.array([0, 0, 0, 0, 0.2, 0.4, 0.6, 0.8, 1, 1]), rtol=1e-5)
    assert drawn_through(np.zeros(4, np.float32)).hz.min() > 60


def test_roughened_speech_keeps_its_timing_and_gains_a_noise_floor(wren):
    clean = np.pad(wren.say("A quiet room.", seed=0).samples, RATE // 2)
    for seed in range(5):
        rough = roughened(clean, np.random.default_rng(seed))
        assert 0.6 < rough.std() < 1.6
        assert np.corrcoef(clean, rough)[0, 1] > 0.7
        assert 1e-5 < rough[: RATE // 4].std() < 0.2


def test_text_is_cut_to_length_and_test_sentences_are_left_out(tmp_path):
    book, tests = tmp_path / "book.txt", tmp_path / "tests.txt"
    book.write_text("Keep this. Keep this. It costs $5! 你好。 " + "And on it goes, " * 30 + "to the end.", "utf-8")
    tests.write_text("it costs five dollars.", "utf-8")
    lines = lines_of([book], [tests], "en", 0)
    texts = [line.text for line in lines]
    assert texts.count("Keep this.") == 1
    assert any(text.endswith("to the end.") for text in texts)
    assert not any("costs" in text or "你" in text for text in texts)
    assert max(len(line.phones) for line in lines) <= MAX_TOKENS


def test_drills_and_mixed_sentences_are_added_alike_for_one_seed(tmp_path):
    book = tmp_path / "book.txt"
    book.write_text("\n\n".join(prompts("en") * 2 + prompts("zh")[:40]), "utf-8")
    assert len(lines_of([book], [], "en", 0)) >= len(prompts("en")) + 10
    lines = lines_of([book], [], "zh", 0)
    scripts = [{phone.symbol.startswith("zh:") for phone in line.phones if phone.tone} for line in lines]
    assert min(map(scripts.count, ({True}, {False}, {True, False}))) >= 8
    assert lines == lines_of([book], [], "zh", 0)


@pytest.mark.parametrize("preset", presets())
def test_every_preset_is_a_whole_plan(preset):
    plan = read_plan(preset, None, None)
    assert plan.fast_sentences <= plan.heard_sentences <= plan.sentences


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("critic_step = 5", "unknown field `critic_step`"),
        ("pieces = 0", "pieces"),
        ("=", "TOML"),
        ('speakers = { "../ann" = "af_heart" }', "speakers"),
        ('speakers = { ann = "jf_alpha" }', "speakers"),
        ('speakers = { ann = "af_heart" }', "leave out --teacher"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, config, cause):
    (tmp_path / "mine.toml").write_text(config)
    with pytest.raises(InputError, match=cause):
        read_plan("tiny", tmp_path / "mine.toml", None)


def test_a_folder_without_kokoro_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"model\.onnx"):
        Files(tmp_path, "af_heart")


class Wren:
    """A teacher that stops for good after `most` examples. Like the first release's, they have no blend."""

    def __init__(self, most=None):
        self.model, self.most, self.count = model_of(bundled_voice("wren")), most, 0

    @torch.no_grad()
    def example(self, line, kind, chance):
        if self.count == self.most:
            raise InterruptedError
        self.count += 1
        ids, tones = ids_of(line.phones, SYMBOLS)
        audio, steps = self.model(ids, tones)
        hz = np.full(2 * int(steps.sum()), 200, np.float32)
        example = {
            "phones": ids.numpy(),
            "tones": tones.numpy(),
            "steps": steps.numpy(),
            "pitch_hz": hz,
            "voiced": hz > 0,
        }
        return example | (sound_of(audio.numpy(), hz) if kind != "unheard" else {})


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    book = tmp_path_factory.mktemp("text") / "book.txt"
    book.write_text("\n\n".join(prompts("en")[: PLAN.sentences]), "utf-8")
    return lines_of([book], [], "en", 0)[: PLAN.sentences]


def gather(lines, teacher, folder, seed=0):
    return gathered(lines, PLAN, lambda kind: teacher, folder, {"seed": seed}, ProcessGroup(), 1, NullDisplay())


@pytest.fixture(scope="module")
def dataset(lines, tmp_path_factory):
    return gather(lines, Wren(), tmp_path_factory.mktemp("lessons"))


def test_a_reading_that_was_stopped_goes_on_from_its_last_part(lines, tmp_path, monkeypatch):
    monkeypatch.setattr(examples_module, "_PART_LINES", 2)
    with pytest.raises(InterruptedError):
        gather(lines, Wren(most=4), tmp_path)
    gather(lines, teacher := Wren(), tmp_path)
    assert teacher.count == 6  # of 9: the three heard ones were complete
    gather(lines, Wren(most=0), tmp_path)
    with pytest.raises(InterruptedError):
        gather(lines, Wren(most=0), tmp_path, seed=1)


def test_held_out_sentences_are_never_learned_and_fast_ones_are_not_timed(dataset):
    def texts(items):
        return [dataset[item]["phones"].tolist() for item in items]

    assert (len(dataset.held_out), len(dataset.heard), len(dataset.timed)) == (1, 4, 6)
    assert texts(dataset.held_out)[0] not in texts([*dataset.heard, *dataset.timed])
    assert all("audio" in dataset[item] for item in dataset.heard)


@pytest.mark.parametrize("number", range(3))
def test_each_stage_lowers_its_loss_on_one_batch_and_changes_only_its_own_model(dataset, number):
    torch.manual_seed(0)
    voice = FastVoice(len(SYMBOLS), 32, 64, 32, 32, 64)
    stages = stages_of(voice, Discriminators(), dataset, PLAN, 0, from_scratch=True)
    assert sum(stage.share for stage in stages) == steps_of(PLAN)
    stage, other = stages[number], voice.acoustic if number else voice.vocoder
    untouched = [weight.clone() for weight in other.parameters()]
    stage_trainer = StageTrainer(stage, launch_fabric("cpu", "32"), 0)
    losses = [stage_trainer.train_step(0, 0.0) for _ in range(4)]
    name = "spectral" if number else "loss"
    assert all(after[name] < before[name] for before, after in itertools.pairwise(losses))
    assert all(map(torch.equal, untouched, other.parameters()))


def test_what_the_first_release_cached_is_not_read_again(lines, tmp_path):
    gather(lines, Wren(), tmp_path)
    index = tmp_path / "heard-0/index.json"
    released = hashlib.sha256(repr([line.phones for line in lines[:3]]).encode()).hexdigest()[:8]
    index.write_text(json.dumps(json.loads(index.read_text()) | {"identity": {"seed": 0, "lines": released}}))
    dataset = gather(lines, Wren(most=0), tmp_path)
    assert "blend" not in dataset[0]


def spoken_by(model):
    torch.manual_seed(0)
    with torch.no_grad():
        return model.eval()(*ids_of(parse_tokens("^ h ɛ/2 l O/1 . $"), SYMBOLS))[0]


def test_a_folded_speaker_equals_the_model_speaking_as_them():
    torch.manual_seed(0)
    model, blend = FastVoice(len(SYMBOLS), 32, 64, 32, 32, 64, speakers=3), torch.tensor([0.3, 0, 0.7])
    for name, weight in model.named_parameters():
        if name.endswith("speaker_offsets"):
            weight.data.normal_(0, 0.02)

    def mel_and_controls(model):
        batch = Sentences.of([example], torch.device("cpu"))
        made = predicted(model.eval().acoustic, batch)
        return [*made, model.vocoder.controller(made.mel, made.pitch_hz)]

    line = types.SimpleNamespace(phones=parse_tokens("^ h ɛ/2 l O/1 . $"))
    example = {name: torch.tensor(array) for name, array in Wren().example(line, "heard", None).items()}
    with speaking_as(model, blend[None]):
        expected = mel_and_controls(model)
    folded = model.speaker(blend)
    torch.testing.assert_close(mel_and_controls(folded), expected, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(mel_and_controls(model)[2], expected[2], atol=1e-2)
    assert FastVoice.from_bytes(folded.to_bytes()).state_dict().keys() == folded.state_dict().keys()


def test_a_resize_to_the_same_sizes_changes_nothing_and_a_smaller_one_speaks():
    parent = model_of(bundled_voice("wren"))
    same = resized(copy.deepcopy(parent), {}, SYMBOLS)
    assert same.config == parent.config
    torch.testing.assert_close(same.state_dict(), parent.state_dict(), atol=0, rtol=0)
    smaller = resized(parent, read_plan("quick", None, None).model, SYMBOLS)
    assert sum(map(torch.numel, smaller.parameters())) < 0.6 * sum(map(torch.numel, same.parameters()))
    assert spoken_by(smaller).isfinite().all()


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.txt").write_text("The car is far. A hard start. Park in the yard. Her arm. Your turn.", "utf-8")
    return tmp_path / "book.txt"


def test_a_british_teacher_reads_british_phones(book):
    def phones(teacher):
        return [line.phones for line in lines_for(read_plan("finch", None, teacher), [book], [], 0)]

    assert phones("bf_emma") == [line.phones for line in lines_of([book], [], "en-GB", 0)] != phones("af_bella")


def two_speakers(book):
    sizes = dict.fromkeys(["width", "hidden", "pitch_width", "vocoder_width", "vocoder_hidden"], 32)
    sizes |= dict.fromkeys(["attention_layers", "pitch_layers", "mel_layers", "vocoder_layers"], 1)
    plan = msgspec.structs.replace(PLAN, teacher="", speakers={"ann": "af_kore", "bob": "bm_george"}, model=sizes)
    lines = lines_for(plan, [book], [], 0)
    torch.manual_seed(0)
    return Student(SCRATCH, plan, lines), lines


def test_each_of_many_speakers_becomes_an_ordinary_voice(book, tmp_path, monkeypatch):
    def noted(weights, calibration):
        calibrations.append([phones.tolist() for phones, _ in calibration])
        return export_parts(weights, calibration)

    (student, lines), calibrations, export_parts = two_speakers(book), [], student_module.export_parts
    monkeypatch.setattr(student_module, "export_parts", noted)
    for name, weight in student.voice.named_parameters():
        if name.endswith("speaker_offsets"):
            weight.data.normal_(0, 0.02)
    student.write(tmp_path / "pair.voice", lines)
    assert sorted(path.stem for path in tmp_path.glob("*.voice")) == ["ann", "bob"]
    for index, expected in enumerate([("ann", "en", "female", "af_kore"), ("bob", "en-GB", "male", "bm_george")]):
        voice = parrotlet.load(tmp_path / f"{expected[0]}.voice", threads=1)
        manifest = voice.file.manifest
        assert (manifest.name, manifest.language, manifest.gender) == expected[:3]
        assert expected[3] in manifest.provenance
        folded = student.voice.speaker(torch.eye(2)[index])
        torch.testing.assert_close(model_of(voice.file).state_dict(), folded.state_dict(), atol=1e-3, rtol=1e-3)
        own = [ids_of(line.phones, student.symbols)[0].tolist() for line in lines if line.blend[index] > 0.5]
        assert calibrations[index] == own
        assert [word.written for word in voice.say("The car.", seed=0).words] == ["The", "car"]

    student.require_places(tmp_path / "pair.voice", [book])
    with pytest.raises(OutputError, match="is an input"):
        student.require_places(tmp_path / "pair.voice", [tmp_path / "bob.voice"])
    with pytest.raises(OutputError, match="would be lost"):
        student.require_places(tmp_path / "another.voice", [])


@pytest.mark.parametrize("name", ["bob.voice", "bob.critic.safetensors"])
def test_no_speaker_is_written_if_another_file_is_in_the_way(book, tmp_path, name):
    (student, lines), mine = two_speakers(book), bundled_voice("wren").path.read_bytes()
    (tmp_path / name).write_bytes(mine)
    with pytest.raises(OutputError, match=name):
        student.write(tmp_path / "pair.voice", lines)
    assert (tmp_path / name).read_bytes() == mine
    assert {path.name for path in tmp_path.iterdir()} == {book.name, name}
