import pytest

from parrotlet.synthesis.families import ENGINES, FAMILIES, resolve


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_names_code_that_exists(name):
    family = FAMILIES[name]
    assert resolve(family.model).__name__ == name
    assert all(callable(resolve(cell)) for cell in (family.export, family.runner, family.gpu_runner) if cell)


def test_families_of_one_kind_are_opened_alike():
    ways = {(each.kind, each.role, each.runner, each.shares_weights) for each in FAMILIES.values()}
    assert len(ways) == len({each.kind for each in FAMILIES.values()})


@pytest.mark.parametrize("kind", ENGINES.values())
def test_an_engine_names_code_that_exists(kind):
    assert all(callable(resolve(cell)) for cell in (kind.open, kind.open_vocoder, kind.open_on_gpu))
