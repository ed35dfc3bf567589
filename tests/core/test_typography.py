import pytest

from slt.core.tokens import detokenise
from slt.core.typography import abbreviate, localise_marks


@pytest.mark.parametrize(
    ("language", "tokens", "expected"),
    [
        ("de", 'Er sagte : " Gut . " Ja', "Er sagte: „Gut.“ Ja"),
        ("de", "„ Gut “ , “ so ”", "„Gut“, „so“"),
        ("fr", 'Il dit : " oui " !', "Il dit : « oui » !"),
        ("es", "Hola . Viene el Sr . Paz ? ¿ Sí ? Bien !", "Hola. ¿Viene el Sr. Paz? ¿Sí? ¡Bien!"),
        ("es", 'Dijo : " vienes ? "', "Dijo: «¿vienes?»"),
        ("zh", '他 说 : " 好 , 3.5 . "', "他说：“好，3.5。”"),
        ("ja", '" はい " , と 言った .', "「はい」、と言った。"),
        ("en", '" Yes , " he said', '"Yes," he said'),
    ],
)
def test_marks(language, tokens, expected):
    assert detokenise(localise_marks(tokens.split(), language), language) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Z, b Äpfel, Birnen usw.", "Z. B. Äpfel, Birnen usw."),
        ("de", "ca 3 Tage usw, am 10 September", "ca. 3 Tage usw., am 10. September"),
        ("de", "im 20. Jahrhundert 20 Jahre", "im 20. Jahrhundert 20 Jahre"),
        ("en", "Ask mr Brown.", "Ask Mr. Brown."),
    ],
)
def test_abbreviations(language, text, expected):
    words = [word.rstrip(".,") for word in text.split()]
    marks = [word[len(word.rstrip(".,")) :] for word in text.split()]
    assert " ".join(map(str.__add__, *abbreviate(words, marks, language))) == expected
