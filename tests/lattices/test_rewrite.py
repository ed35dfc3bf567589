import pytest

from slt.core.lattice import ASR, Lattice
from slt.lattices.rewrite import rewrite
from tests.lattices.oracle import all_paths, check_valid, random_lattices, score_of, words_of


def tokens_of(word):
    return word.lower().strip("¿?,.").replace("-", " ").split()


def text_of(lattice, path):
    return " ".join(filter(None, ((lattice.written or lattice.words)[arc] for arc in path)))


def test_paths_keep_their_text_and_score_even_when_rewritten_twice():
    def without_x(word):
        return {"x": [], "y": ["y", "y"]}.get(word, [word])

    for original in random_lattices(600, ("a", "B,", "x-y-z", "X-y", ",", "¿", "")):
        lattice = original
        for function in (tokens_of, without_x):
            expected = sorted(
                (
                    tuple(token for word in words_of(lattice, path) for token in function(word)),
                    text_of(lattice, path),
                    round(score_of(lattice, path), 8),
                )
                for path in all_paths(lattice)
            )
            was_linear, lattice = lattice.is_linear, rewrite(lattice, function)
            check_valid(lattice)
            assert not was_linear or all(lattice.words)
            if not lattice.words:
                assert [words for words, *_ in expected] == [()]
                break
            assert expected == sorted(
                (words_of(lattice, path), text_of(lattice, path), round(score_of(lattice, path), 8))
                for path in all_paths(lattice)
            )


def test_marks_join_their_own_word():
    lattice = rewrite(Lattice.from_words(["Hola", ",", "¿", "Qué-tal", "?"]), tokens_of)
    assert lattice.words == ["hola", "qué", "tal"]
    assert lattice.written == ["Hola ,", "¿ Qué-tal ?", ""]


def test_a_chain_shares_out_the_time():
    details = {"starts": [1.0, None], "ends": [4.0, None], "speakers": ["A", "B"]}
    lattice = Lattice.from_words(["a-b-c", "d-e"], scores={ASR: [-1, -2]}, **details)
    lattice = rewrite(lattice, tokens_of)
    assert lattice.starts == pytest.approx([1, 2, 3, None, None])
    assert lattice.ends == pytest.approx([2, 3, 4, None, None])
    assert lattice.scores == {ASR: [-1, 0, 0, -2, 0]}
    assert lattice.speakers == list("AAABB")


def test_a_lattice_that_fits_is_not_copied():
    for lattice in random_lattices(50):
        if all(lattice.words) or not lattice.is_linear:
            assert rewrite(lattice, tokens_of) is lattice
