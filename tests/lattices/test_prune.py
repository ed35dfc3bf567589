import pytest

from slt.core.lattice import ASR
from slt.lattices.build import from_slots
from slt.lattices.paths import best_path
from slt.lattices.prune import prune
from tests.lattices.oracle import all_paths, check_valid, names_of, random_lattices, score_of


@pytest.mark.parametrize("beam", [0.0, 1.0, 2.5])
def test_a_beam_keeps_the_arcs_of_the_paths_within_it(beam):
    for lattice in random_lattices():
        least = score_of(lattice, best_path(lattice)) - beam - 1e-9
        paths = [path for path in all_paths(lattice) if score_of(lattice, path) >= least]
        pruned = prune(lattice, beam)
        check_valid(pruned)
        assert set(pruned.confidences) == {arc for path in paths for arc in path}


@pytest.mark.parametrize(("nodes", "arcs"), [(1, 1), (5, 99), (99, 6)])
def test_limits_hold_but_the_best_path_survives(nodes, arcs):
    for lattice in random_lattices():
        best, pruned = best_path(lattice), prune(lattice, max_nodes=nodes, max_arcs=arcs)
        check_valid(pruned)
        assert pruned.final < max(nodes, len(best) + 1)
        assert len(pruned.words) <= max(arcs, len(best))
        kept = {names_of(pruned, path) for path in all_paths(pruned)}
        assert tuple(best) in kept
        assert kept <= set(map(tuple, all_paths(lattice)))


def test_limits_keep_the_likeliest():
    lattice = from_slots("abcde", [3, 2], scores={ASR: [0, -3, -1, 0, -2]})
    assert prune(lattice, max_arcs=4).words == list("acde")
