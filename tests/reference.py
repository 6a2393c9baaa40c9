"""The fixtures that Paddle made: see data/reference/README.md."""

import collections
import os
import pickle
from pathlib import Path

import numpy as np
import torch

ROOT = Path(os.environ.get("PARROTLET_REFERENCE", Path(__file__).parent / "data" / "reference"))


def names(prefix):
    """The folders of one model."""
    found = sorted(path.name for path in ROOT.glob(f"{prefix}*") if not path.name.endswith("_loss"))
    assert found, f"{ROOT} has no {prefix}"
    return found


def files(name, folder=None):
    """A folder's config and checkpoint."""
    folder = folder or ROOT / name
    return next(folder.glob("*.yaml")), next(folder.glob("*.pd*"))


def cases(name, *prefixes):
    """`{group: {kind: {name: value}}}` for the groups with these prefixes. Inputs of no axes are plain numbers."""
    groups = collections.defaultdict(lambda: collections.defaultdict(dict))
    with np.load(ROOT / name / "case.npz", allow_pickle=False) as arrays:
        for key, array in arrays.items():
            group, kind, field = key.split(".", 2)
            if group.startswith(prefixes or ""):
                groups[group][kind][field] = array.item() if kind == "in" and not array.ndim else torch.tensor(array)
    assert groups, f"{name} has no group {prefixes}"
    return groups


def case(name, group):
    return cases(name, group)[group]


def items(group):
    """The index and the expected outputs of each item that was run alone."""
    found = [(int(kind[4:]), outputs) for kind, outputs in group.items() if kind.startswith("item")]
    assert found
    return found


def close(found, expected, atol=1e-4):
    found = torch.stack(found) if isinstance(found, list) else torch.as_tensor(found)
    torch.testing.assert_close(found.detach(), torch.as_tensor(expected), atol=atol, rtol=1e-4, check_dtype=False)


def corner(array, like):
    """The valid region of a padded array."""
    return array[tuple(map(slice, like.shape))]


def padded(batches_of_one):
    return torch.nn.utils.rnn.pad_sequence([batch[0] for batch in batches_of_one], batch_first=True)


def edit_checkpoint(source, target, edit):
    """Write a copy of one of our own fixtures, with `edit` applied to its dict of NumPy arrays."""
    content = pickle.loads(source.read_bytes())
    content = content.get("main_params", content.get("generator_params", content))
    content.pop("StructuredToParameterName@@", None)
    parameters = {name: value[1] if isinstance(value, tuple) else value for name, value in content.items()}
    edit(parameters)
    target.write_bytes(pickle.dumps(parameters, protocol=4))
    return target
