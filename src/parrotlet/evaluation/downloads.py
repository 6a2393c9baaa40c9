"""Models from Hugging Face: announced, fetched once, and then found without the network."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

from parrotlet.errors import ParrotletError


class HubModel(NamedTuple):
    repository: str
    commit: str
    """Fixed, so that scores stay comparable and the cache never has to ask whether it is current."""
    files: Sequence[str]
    megabytes: int
    licence: str


def folders_of(models: Sequence[HubModel], announce: Callable[[str], object]) -> list[Path]:
    """Where the models are. All that are missing are announced before the first is fetched."""
    missing = [model for model in models if _cached(model) is None]
    if missing and constants.HF_HUB_OFFLINE:
        raise _unavailable(missing[0], "HF_HUB_OFFLINE is set")
    for model in missing:
        size = f"{model.megabytes} MB, {model.licence}"
        announce(f"downloading {model.repository} ({size}) from {constants.ENDPOINT} to {constants.HF_HUB_CACHE}")
    return [_cached(model) or _downloaded(model) for model in models]


def _cached(model: HubModel) -> Path | None:
    paths = [try_to_load_from_cache(model.repository, name, revision=model.commit) for name in model.files]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _downloaded(model: HubModel) -> Path:
    try:
        # This fails at once without a network, where a download would go on trying for half a minute.
        get_hf_file_metadata(hf_hub_url(model.repository, model.files[0], revision=model.commit))
        paths = [hf_hub_download(model.repository, name, revision=model.commit) for name in model.files]
    except Exception as error:  # the hub's, its HTTP library's and the disk's share no narrower base
        cause = error.__cause__ or error
        raise _unavailable(model, str(cause).strip().partition("\n")[0] or type(cause).__name__) from error
    return Path(paths[0]).parent


def _unavailable(model: HubModel, cause: str) -> ParrotletError:
    return ParrotletError(
        f"cannot download {model.repository} ({model.megabytes} MB): {cause.rstrip('.')}. "
        f"Run this once while online, or copy {constants.HF_HUB_CACHE} from a machine that has"
    )
