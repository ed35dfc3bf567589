"""The same utterance in each toolkit's format: "qué tal", or less likely "que tal"."""

from slt.asr_nbest.registry import ReadOptions, read
from slt.lattices.paths import best_path
from tests.lattices.oracle import words_of

WORDS = "<eps> 0\nqué 1\nque 2\ntal 7\n<SPOKEN_NOISE> 9\n"

# Where there are scores, the second hypothesis is one natural log behind the first.
FILES = {
    "kaldi-lattice": (
        "utt_1 \n0 1 1 1,10,5_5\n0 1 2 1.5,15,6_6\n1 2 7\n2 3 9 0,0,4_4_4\n3 2.5,1,\n\n"
    ),
    "kaldi-sausage": "utt_1 [ 0 1 ] [ 1 0.731059 2 0.268941 ] [ 7 1 ] [ 9 1 ] \n",
    "kaldi-nbest": "utt_1-2 que tal\nutt_1-1 qué tal <UNK>\n",
    "kaldi-text": "utt_1 qué [noise] tal\n",
    "slf": (
        "VERSION=1.0\nUTTERANCE=utt_1\nlmscale=10\nN=4 L=4\n"
        "I=0 t=0.0\nI=1 t=0.5\nI=2 t=0.9\nI=3 t=1.0\n"
        "J=0 S=0 E=1 W=qué a=-10 l=-1\nJ=1 S=0 E=1 W=que a=-15 l=-1.5\n"
        "J=2 S=1 E=2 W=tal a=-9 l=-2\nJ=3 S=2 E=3 W=</s> a=-1 l=0\n"
    ),
    "srilm-mesh": (
        "name utt_1\nnumaligns 3\nposterior 2\nalign 0 qué 1.462118 que 0.537882\n"
        "info 0 qué 0.1 0.4 -9 -1 : :\nreference 0 qué\nalign 1 *DELETE* 2\nalign 2 tal 2\n"
    ),
    "srilm-nbest": "-80 -2.434294 2 que tal\n-72 -3 2 <s> qué -pau- tal </s>\n-99 -9 2 qué tal\n",
    "espnet-json": (
        '{"utts": {"utt_1": {"output": [\n{"rec_text": "qué tal<eos>", "score": -1, "text": "x"},\n'
        '{"rec_text": "▁que▁tal<eos>", "score": -2}]}}}\n'
    ),
    "nemo": (
        '{"audio_filepath": "utt_1", "text": "no", "pred_text": "qué tal", '
        '"beams": [["qué tal", -3], ["que tal", -4]]}\n'
    ),
    "nemo-tsv": "qué tal\t-3.5\nque tal\t-4.5\n",
    "ctm": (
        ";; a note\nutt_1 A * * <ALT_BEGIN>\nutt_1 A 0.1 0.4 qué(2) 0.731059\nutt_1 A * * <ALT>\n"
        "utt_1 A 0.1 0.4 que 0.268941\nutt_1 A * * <ALT_END>\nutt_1 A 0.5 0.4 (tal);x 0.9\n"
        "utt_1 A 0.9 0.1 <sil> 1.0\n"
    ),
}

ESPNET = {
    "1best_recog/text": "utt_1 qué tal\n",
    "1best_recog/score": "utt_1 tensor(-1.5, device='cuda:0')\n",
    "2best_recog/text": "utt_1 qué tal\n",
    "2best_recog/score": "utt_1 tensor(-2.)\n",
    "10best_recog/text": "utt_1 que tal\n",
    "10best_recog/score": "utt_1 -2.5\n",
}


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def parse(folder, content, **options):
    save(folder, {"utt_1": content, "words.txt": WORDS})
    return read(folder / "utt_1", ReadOptions(**options))


def best_texts(segments):
    return [" ".join(words_of(segment, best_path(segment))) for segment in segments]
