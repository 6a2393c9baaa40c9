"""Paddle's side of benchmarks/parakeet.py, which starts it in Paddle's own environment:

    pip install paddlepaddle==2.6.2 "numpy<2" packaging scipy tqdm typeguard==2.13.3 setuptools
    pip install --no-deps paddle-parakeet==0.3.1 paddlespeech==1.5.0

It builds one job's models with random weights, times them, and leaves the weights and the output in the job's folder.
"""

import argparse
import importlib.metadata
import json
import sys
import time
import types
from pathlib import Path

import numpy as np
import paddle


def import_models_alone():
    """Both packages import all that they have at once, much of which no longer installs."""

    def bare(name, **members):
        sys.modules[name] = module = types.ModuleType(name)
        vars(module).update(members)
        return module

    packages = {
        "paddle-parakeet": ["parakeet", "parakeet.models", "parakeet.modules", "parakeet.utils"],
        "paddlespeech": ["paddlespeech", "paddlespeech.t2s", "paddlespeech.t2s.models", "paddlespeech.t2s.modules"],
    }
    packages["paddlespeech"] += ["paddlespeech.t2s.models.fastspeech2", "paddlespeech.t2s.models.hifigan"]
    for distribution, names in packages.items():
        for name in names:
            bare(
                name, __path__=[str(importlib.metadata.distribution(distribution).locate_file(name.replace(".", "/")))]
            )
    sys.modules["parakeet"].frontend = bare("parakeet.frontend", Phonetics=object)
    bare("numba", jit=lambda **_: lambda function: function)
    paddle.fluid = bare("paddle.fluid", core=paddle.base.core)
    bare("paddle.fluid.layers", sequence_mask=paddle.nn.functional.sequence_mask)


def fill(parameter, value):
    parameter.set_value(np.broadcast_to(np.float32(value), parameter.shape).copy())


def tacotron2(job, inputs):
    from parakeet.models.tacotron2 import Tacotron2

    model = Tacotron2(**job["models"]["Tacotron2"])
    fill(model.decoder.stop_layer.bias, -1000)
    return [model], lambda size: model.infer(inputs["ids"], size)["mel_outputs_postnet"]


def transformer_tts(job, inputs):
    from parakeet.models.transformer_tts import TransformerTTS

    arguments = dict(job["models"]["TransformerTTS"])
    frontend = types.SimpleNamespace(vocab_size=arguments.pop("frontend"), vocab=types.SimpleNamespace(padding_index=0))
    reduction_factor = arguments.pop("reduction_factor")
    model = TransformerTTS(frontend, **arguments)
    model.set_constants(reduction_factor, 0)
    # Older Paddles cast these by themselves.
    model.encoder_pe, model.decoder_pe = model.encoder_pe.astype("float32"), model.decoder_pe.astype("float32")
    fill(model.final_proj.weight, model.final_proj.weight.numpy() / 100)  # or each frame outgrows the last
    fill(model.stop_conditioner.weight, 0)
    fill(model.stop_conditioner.bias, [0, 1, 0])
    return [model], lambda size: model.infer(inputs["ids"], size - 1, verbose=False)["mel_output"]  # it adds a step


def waveflow(job, inputs):
    from parakeet.models.waveflow import ConditionalWaveFlow

    model = ConditionalWaveFlow(**job["models"]["ConditionalWaveFlow"])
    for flow in model.decoder:  # or each would be the identity
        fill(flow.output_proj.weight, np.random.normal(0, 0.003, flow.output_proj.weight.shape))

    def run(size):
        condition = model.encoder(inputs["mel"][:, :, :size], trim_conv_artifact=True)
        return model.decoder.inverse(inputs["z"][:, : condition.shape[-1]], condition)

    return [model], run


def fastspeech2(job, inputs):
    from paddlespeech.t2s.models.fastspeech2.fastspeech2 import FastSpeech2
    from paddlespeech.t2s.models.hifigan.hifigan import HiFiGANGenerator

    model, vocoder = FastSpeech2(**job["models"]["FastSpeech2"]), HiFiGANGenerator(**job["models"]["HiFiGANGenerator"])
    fill(model.duration_predictor.linear.weight, 0)
    fill(model.duration_predictor.linear.bias, np.log(1 + job["frames_per_phone"]))
    vocoder.remove_weight_norm()
    return [model, vocoder], lambda size: vocoder.inference(model.inference(inputs["ids"][0, :size])[0])


def main(folder):
    job = json.loads((folder / "job.json").read_text())
    import_models_alone()
    paddle.seed(0)
    np.random.seed(0)
    paddle.base.core.set_num_threads(job["threads"])
    inputs = {name: paddle.to_tensor(array) for name, array in np.load(folder / "inputs.npz").items()}
    models, run = globals()[job["family"]](job, inputs)
    for model, name in zip(models, job["models"], strict=True):
        model.eval()
        paddle.save(model.state_dict(), str(folder / f"{name}.pdparams"))
    with paddle.no_grad():
        run(4)
        times = []
        while sum(times) < 4:
            start = time.perf_counter()
            output = run(job["size"]).numpy()
            times.append(time.perf_counter() - start)
    np.savez(folder / "paddle.npz", output=output, seconds=min(times))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the job's")
    main(parser.parse_args().folder)
