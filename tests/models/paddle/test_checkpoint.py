import pickle
import random

import numpy as np
import pytest
import torch

from parrotlet.errors import InputError
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.paddle import Checkpoint
from parrotlet.models.tacotron2 import Tacotron2
from tests.reference import ROOT, case, close, edit_checkpoint, files

ENCODINGS = sorted((ROOT / "checkpoint_formats").glob("*.pd*"))
every_encoding = pytest.mark.parametrize("path", ENCODINGS, ids=lambda path: path.stem)


class Call:
    def __init__(self, function, *arguments):
        self.reduced = function, arguments

    def __reduce__(self):
        return self.reduced


def read(tmp_path, content, protocol=4):
    (tmp_path / "model.pdparams").write_bytes(
        content if isinstance(content, bytes) else pickle.dumps(content, protocol)
    )
    return Checkpoint.of(tmp_path / "model")


@every_encoding
def test_every_encoding_is_read(path):
    assert len(ENCODINGS) == 7
    torch.testing.assert_close(
        Checkpoint.of(path).parameters, case("checkpoint_formats", "params")["out"], atol=0, rtol=0
    )


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_other_layouts_of_numbers_and_scalars_in_the_optimiser(tmp_path, protocol):
    array = np.arange(6.0).reshape(2, 3)
    layouts = {"fortran": np.asfortranarray(array), "big_endian": array.astype(">f4"), "half": array.astype("f2")}
    content = {"main_params": layouts, "main_optimizer": {"LR_Scheduler": {"last_lr": np.float64(0.1)}}}
    for tensor in read(tmp_path, content, protocol).parameters.values():
        close(tensor, array)


def test_no_code_runs(tmp_path):
    witness = tmp_path / "witness"
    for call, cause in [
        (Call(open, str(witness), "w"), "io.open"),
        (Call(eval, f"open({str(witness)!r}, 'w')", {"data": 1}), "eval"),
        (Call(np.save, str(witness), 1), "numpy.save"),
    ]:
        with pytest.raises(InputError, match=f"refused.*{cause}"):
            read(tmp_path, {"weight": call})
    assert not list(tmp_path.glob("witness*"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "truncated"),
        (b"<html>Not found</html>", "not a Paddle checkpoint"),
        (b"\x80\x04}r\xff\xff\xff\x7f.", "more than 1,000,000 objects"),
        (b"\x80\x04\x8e\xff\xff\xff\xff\xff\x00\x00\x00.", "truncated"),
        ([1, 2], "no table of parameters"),
        ({"weight": "text"}, "weight is not an array"),
        ({"weight": np.array([None])}, "not an array of numbers"),
        ({"weight": np.arange(3)}, "not floating-point"),
        ({"UnpackBigParamInfor@@": {"weight": {"OriginShape": (2,), "slices": ["gone"]}}}, "split parameter"),
        ({"main_params": {"dec.prob_out.weight": np.zeros(1)}}, "later Tacotron2"),
        ({"main_params": {"prob_out.weight": np.zeros(1)}}, "later TransformerTTS"),
    ],
)
def test_what_is_no_checkpoint_of_ours_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


@every_encoding
def test_fuzzed_files_load_or_are_refused_in_one_line(path, tmp_path):
    data, generator, refusals = path.read_bytes(), random.Random(path.name), []
    for _ in range(400):
        damaged = bytearray(data)
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(damaged))
            damaged[start : start + generator.choice([0, 1, 1, 1, 5])] = generator.randbytes(
                generator.choice([0, 1, 1])
            )
        try:
            read(tmp_path, bytes(damaged))
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 100
    assert not any("\n" in message for message in refusals)
    for length in range(0, len(data), 97):
        with pytest.raises(InputError, match="truncated"):
            read(tmp_path, data[:length])


def change(name, function):
    return lambda parameters: parameters.update({name: function(parameters.get(name))})


def drop(*fragments):
    return lambda parameters: [parameters.pop(name) for name in list(parameters) if any(f in name for f in fragments)]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (drop("stop_layer.bias"), "lacks the parameter 'decoder.stop_layer.bias'"),
        (drop("0.bn._mean"), r"lacks the parameter 'encoder.conv_batchnorms.0.bn._mean' and 1 more"),
        (change("decoder.prenet.linear1.weight", lambda x: x[1:]), "linear1.weight has the shape"),
        (change("embedding.weight", lambda x: x[1:]), "embedding.weight has the shape"),
        (change("embedding.weight", lambda x: x * np.nan), "embedding.weight holds numbers that are not finite"),
        (change("postnet.conv_batchnorms.0.bn._variance", np.negative), "negative variance"),
        (change("spare.weight", lambda _: np.zeros(1)), "'spare.weight', for which the config has no place"),
        (change("encoder.lstm.bias_hh_l0", np.negative), "two copies of encoder.lstm.bias_hh_l0 differ"),
    ],
)
def test_no_model_runs_on_weights_that_do_not_fit(tmp_path, edit, cause):
    config, checkpoint = files("tacotron2_stop")
    with pytest.raises(InputError, match=cause):
        Tacotron2.from_pretrained(config, edit_checkpoint(checkpoint, tmp_path / "best.pdparams", edit))


@pytest.mark.parametrize("dropped", [".cell_", "_l0"])
def test_either_copy_of_the_lstm_will_do(tmp_path, dropped):
    config, checkpoint = files("tacotron2_stop")
    model = Tacotron2.from_pretrained(config, edit_checkpoint(checkpoint, tmp_path / "best.pdparams", drop(dropped)))
    torch.testing.assert_close(model.state_dict(), Tacotron2.from_pretrained(config, checkpoint).state_dict())


def test_weight_norm_may_be_removed_or_dead_but_not_half_there(tmp_path):
    config, checkpoint = files("hifigan")
    edited = tmp_path / "edited.pdz"

    def without_norm(parameters):
        parameters.clear()
        parameters.update({name: x.numpy() for name, x in Checkpoint.of(checkpoint).parameters.items()})

    group = case("hifigan", "infer0")["out"]
    model = HiFiGANGenerator.from_pretrained(config, edit_checkpoint(checkpoint, edited, without_norm))
    close(model.inference(group["normalized"]), group["wav"])

    edit_checkpoint(checkpoint, edited, change("input_conv.weight_v", np.zeros_like))
    assert not HiFiGANGenerator.from_pretrained(config, edited).input_conv.weight.any()
    with pytest.raises(InputError, match=r"lacks the parameter 'input_conv\.weight_g'"):
        HiFiGANGenerator.from_pretrained(config, edit_checkpoint(checkpoint, edited, drop("input_conv.weight_g")))
