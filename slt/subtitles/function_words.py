"""Words that open a phrase, so that a line should break before them and not after."""

_ARTICLES = {
    "en": "a an the my your our their its",
    "de": "der die das den dem des ein eine einen einem einer eines kein keine keinen mein meine "
    "meinen meinem meiner seine seinen seiner ihre ihren ihrer unser unsere unseren unserer "
    "diese dieser diesen diesem dieses",
    "es": "el la los las un una unos unas mi mis su sus nuestro nuestra",
    "fr": "le la les un une des mon ma mes son sa ses notre nos votre vos ce cet cette ces",
    "it": "il lo la i gli le un uno una",
    "pt": "o a os as um uma",
    "nl": "de het een",
}
_LINKS = {  # conjunctions, relatives and prepositions
    "en": "and or but because although if when while which who whose where than of in on at to "
    "for from with without by about into between through",
    "de": "und oder aber sondern denn dass weil wenn ob obwohl während als wie damit in im ins an "
    "am auf aus bei beim mit nach von vom zu zum zur für durch gegen ohne um über unter zwischen",
    "es": "y e o pero porque aunque si cuando que donde como de del a al en con sin por para sobre "
    "entre desde hasta",
    "fr": "et ou mais parce car si quand que qui dont où comme de du à au aux en dans avec sans "
    "par pour sur entre",
    "it": "e o ma perché se quando che come di del della a al alla da in nel nella con su per tra",
    "pt": "e ou mas porque se quando que como de do da em no na com sem por para sobre entre",
    "nl": "en of maar omdat als dat van in op aan met voor naar door over uit bij",
    "ru": "и или но а что чтобы если когда как в на с к по из от для о у за при",
    "pl": "i lub ale a że żeby jeśli gdy jak w na z do od dla o po przez",
    "cs": "a nebo ale že aby když jak v na s z do od pro o po k",
}

OPENING = {language: frozenset(words.split()) for language, words in _LINKS.items()}
BINDING = {code: words | set(_ARTICLES.get(code, "").split()) for code, words in OPENING.items()}
