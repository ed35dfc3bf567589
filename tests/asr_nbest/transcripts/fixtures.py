"""A small file of each format, with the texts of its segments."""


def timed(text, name="word", start="start", end="end", at=0, **more):
    """A record for each word, one second long."""
    return [{name: w, start: n, end: n + 1, **more} for n, w in enumerate(text.split(), at)]


def aws_items(text, nested=True):
    items, at = [], 0
    for token in text.split():
        word = {"content": token, "confidence": "0.9" if token.isalpha() else "0.0"}
        item = {"alternatives": [word]} if nested else word
        if token.isalpha():
            item |= {"start_time": f"{at}.0", "end_time": f"{at + 1}.0"}
            at += 1
        items.append(item | {"type": "pronunciation" if token.isalpha() else "punctuation"})
    return items


def watson(text, at=0, final=True, **more):
    stamps = [[word, n, n + 1] for n, word in enumerate(text.split(), at)]
    return {"final": final, "alternatives": [{"transcript": text, "timestamps": stamps}], **more}


def watson_bin(at, **shares):
    choices = [{"word": word, "confidence": share} for word, share in shares.items()]
    return {"start_time": at, "end_time": at + 1, "alternatives": choices}


def google_words(text, at=0, **more):
    words = timed(text, "word", "startTime", "endTime", at, **more)
    return [word | {key: f"{word[key]}s" for key in ("startTime", "endTime")} for word in words]


def speechmatics(content, at, type="word", speaker="S1"):
    choice = {"content": content, "confidence": 0.9, "speaker": speaker}
    return {"alternatives": [choice], "start_time": at, "end_time": at + 1, "type": type}


def _piece(text, at, p):
    return {"text": text, "offsets": {"from": 1000 * at, "to": 1000 * at + 1000}, "p": p}


ROLLING = """WEBVTT
Kind: captions

00:00:01.000 --> 00:00:03.000 align:start position:0%
\x20
we<00:00:02.000><c> agree</c>

00:00:03.000 --> 00:00:03.010 align:start position:0%
we agree
\x20

00:00:03.010 --> 00:00:04.000 align:start position:0%
we agree
yes

00:00:04.000 --> 00:00:04.010
yes
\x20

00:00:04.010 --> 00:00:05.000
yes
yes
"""

FIXTURES = {
    "whisper": (
        {"text": " Well, in 1905 he left.", "segments": [
            {"id": 7, "start": 0, "end": 5, "text": " Well, in 1905 he left.", "words": [
                *timed("Well, in", probability=0.5), {"word": "1905"}, *timed("he left.", at=3)]}]},
        ["Well, in 1905 he left."],
    ),
    "whisper-cpp": (
        {"transcription": [{"offsets": {"from": 0, "to": 4000}, "text": " Hi Zyxwell.", "tokens": [
            _piece("[_BEG_]", 0, 0.1), _piece(" Hi", 0, 0.9), _piece(" Zyx", 1, 0.4),
            _piece("well", 2, 0.8), _piece(".", 3, 0.7), _piece("[_TT_200]", 4, 0.1)]}]},
        ["Hi Zyxwell."],
    ),
    "whisper-tsv": (
        'start\tend\ttext\n0\t1500\t"Go," I said.\n1500\t2000\t\n',
        ['"Go," I said.', ""],
    ),
    "vosk": (
        [{"partial": "a"}, {"alternatives": [
            {"confidence": 312.4, "text": " a cat", "result": timed("a cat")},
            {"confidence": 310.1, "text": "a [unk] cap", "result": timed("a [unk] cap")},
            {"confidence": 300.0, "text": "a cat"}]}, {"text": ""}],
        ["a cat", ""],
    ),
    "aws": (
        {"jobName": "j", "results": {"transcripts": [{"transcript": "Well, go. Now."}],
                                     "items": aws_items("Well , go . Now .")}},
        ["Well, go.", "Now."],
    ),
    "azure": (
        {"RecognitionStatus": "Success", "Offset": 1e7, "Duration": 3e7, "SpeakerId": "A",
         "NBest": [
            {"Confidence": 0.5, "Lexical": "take twenty one", "Display": "Take 21.", "Words": [
                {"Word": word, "Offset": at * 10**7, "Duration": 10**7}
                for at, word in enumerate(["take", "twenty", "one"], 1)]},
            {"Confidence": 0.9, "Lexical": "take plenty", "Display": "take plenty", "Words": None},
            {"Confidence": 0.9, "Lexical": "take twenty one", "Display": "take twenty one"}]},
        ["Take 21."],
    ),
    "google": (
        {"results": [
            {"alternatives": [{"transcript": "hi there", "words": google_words("hi there")},
                              {"transcript": "high there"}]},
            {"alternatives": [{"transcript": " bye", "words": google_words("bye", 2)}]},
            {"alternatives": [{"words": google_words("hi there", speakerTag=1)
                               + google_words("bye", 2, speakerTag=2)}]}]},
        ["hi there", "bye"],
    ),
    "ibm": (
        {"result_index": 0, "results": [watson("big hail now", word_alternatives=[
            watson_bin(0, big=1), watson_bin(1, hell=0.6, hail=0.3), watson_bin(5, oh=0.9)])]},
        ["big hail now"],
    ),
    "deepgram": (
        {"results": {"channels": [
            {"alternatives": [{"transcript": "Hi. Bye.",
                               "words": timed("hi") + timed("bye", at=2)}]},
            {"alternatives": [{"transcript": "Yes?", "words": timed("yes", at=1)}]}]}},
        ["Hi.", "Yes?", "Bye."],
    ),
    "speechmatics": (
        {"format": "2.9", "results": [
            speechmatics("¿", 0, "punctuation"), speechmatics("Sí", 0),
            speechmatics("?", 1, "punctuation"), speechmatics("Dr.", 1), speechmatics("Paz", 2),
            speechmatics("no", 3, speaker="S2")]},
        ["¿Sí?", "Dr. Paz", "no"],
    ),
    "srt": (
        "1\n00:00:01,000 --> 00:00:02,500 X1:4\n{\\an8}<i>Take f(x)</i>\nif a < b\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n♪ [door slams] ♪\n(sighs)\n\n"
        "3\n01:00:04,000 --> 01:00:05,000\n1984\n\n4\n01:00:05,000 --> 01:00:06,000\n1984\n",
        ["Take f(x) if a < b", "", "1984", "1984"],
    ),
    "whisper-console": (
        "Detected language: English\n[00:01.000 --> 00:03.500]  Well, \x1b[38;5;71myes\x1b[0m.\n"
        "[00:00:04.000 --> 00:00:05.000]   [BLANK_AUDIO]\n"
        "[01:00:05.000 --> 01:00:06.000]  (speaker 1) No.\n\nwhisper_print_timings: 1 ms\n",
        ["Well, yes.", "", "No."],
    ),
    "vtt": (ROLLING, ["we agree", "yes", "yes"]),
    "xml": (
        '<!DOCTYPE mteval [<!ENTITY x "expanded">]>\n<mteval><srcset>\n<doc docid="a">\n'
        '<title>No</title><!-- <seg id="9">No</seg> -->\n<seg id="1"> V&L &x; &lt;&#233; </seg>\n'
        "</doc><DOC docid=b><seg id=1><![CDATA[&amp;]]></seg><seg id='2'/></DOC></srcset></mteval>",
        ["V&L &x; <é", "&amp;", ""],
    ),
    "yaml": (
        "- {duration: 2.5, offset: 1, speaker_id: '07', wav: a.1.wav}\n"
        "- {duration: 1, offset: 0.5, speaker_id: spk.2, wav: b.wav}\n",
        ["", ""],
    ),
}  # fmt: skip
