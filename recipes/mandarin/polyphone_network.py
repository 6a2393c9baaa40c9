"""Convert g2pM's network (Kyubyong Park and Seanie Lee, Apache-2.0) to the form that `polyphones.network` runs.

    pip install g2pM==0.1.2.5
    python recipes/mandarin/polyphone_network.py polyphone_cpp_dev.tsv

CPP's dev split tells which characters the network was trained to read; its other outputs are noise.
"""

import argparse
from pathlib import Path

import numpy as np
from g2pM import G2pM
from g2pM.g2pM import BOS_TOKEN, EOS_TOKEN, UNK_TOKEN

from parrotlet.errors import InputError
from parrotlet.text.mandarin.pinyin import phones_of
from parrotlet.text.mandarin.polyphones.network import PATH


def is_syllable(reading: str) -> bool:
    try:
        return bool(phones_of(reading))
    except InputError:
        return False


def by_gate(forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
    """Both directions' (4 * hidden, inputs) as one block matrix (2 * inputs, 4 * 2 * hidden).

    The gates go in the order i, f, o, g. The first three are halved, since sigmoid(x) = (1 + tanh(x / 2)) / 2.
    """
    hidden, inputs = len(forward) // 4, forward.shape[1]
    block = np.zeros((2, inputs, 4, 2, hidden))
    for direction, weights in enumerate((forward, backward)):
        gates = weights.reshape(4, hidden, inputs)[[0, 1, 3, 2]] * np.array([0.5, 0.5, 0.5, 1])[:, None, None]
        block[direction, :, :, direction] = gates.transpose(2, 0, 1)
    return block.reshape(2 * inputs, -1).astype(np.float32)


def main(dev: Path) -> None:
    model = G2pM()
    trained = sorted({line.split("▁")[1] for line in dev.read_text(encoding="utf-8").splitlines()})
    rows = {reading: row for row, reading in model.idx2class.items()}
    outputs = [(c, r.replace("u:", "v"), rows[r]) for c in trained for r in model.cedict[c] if r in rows]
    outputs = [output for output in outputs if is_syllable(output[1])]
    polyphones, readings, classes = map(list, zip(*outputs, strict=True))
    special = [UNK_TOKEN, BOS_TOKEN, EOS_TOKEN]
    characters = [c for c in model.char2idx if len(c) == 1 and c not in special]
    biases = [(model.bias_ih + model.bias_hh)[:, None], (model.bias_ih_reverse + model.bias_hh_reverse)[:, None]]
    np.savez(
        PATH,
        characters=np.array("".join(characters)),
        embeddings=model.embeddings[[model.char2idx[c] for c in special + characters]].astype(np.float16),
        input_weights=by_gate(model.weight_ih, model.weight_ih_reverse),
        state_weights=by_gate(model.weight_hh, model.weight_hh_reverse),
        gate_biases=by_gate(*biases).sum(axis=0),
        hidden_weights=np.vstack([model.hidden_weight_l0.T, model.hidden_bias_l0]),
        output_weights=np.vstack([model.hidden_weight_l1.T, model.hidden_bias_l1]).T[classes],
        polyphones=np.array("".join(polyphones)),
        readings=np.array(" ".join(readings)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="CPP's dev split")
    main(parser.parse_args().dev)
