import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import slt

PAGE = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")
SAID = ["la casa es grande", "dónde está madrid"]
SEGMENTS = [{"start": 3 * n, "end": 3 * n + 2, "text": f"{line}."} for n, line in enumerate(SAID)]
CORPUS = {
    "es": [*SAID, "la casa es roja", "dónde está la casa"],
    "en": ["The house is big.", "Where is Madrid?", "The house is red.", "Where is the house?"],
}


def test_importing_loads_nothing_else():
    script = "import sys, slt; print([m for m in sys.modules if m.startswith(('slt.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_every_public_name_exists_and_is_on_the_page():
    for name in slt.__all__:
        assert getattr(slt, name).__name__ == name
        assert re.search(rf"(slt\.|`){name}\b", PAGE), name


def test_the_examples_run_and_print_what_they_say(tiny_model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_model, "es-en")
    words = enumerate(" ".join(SAID).split())
    files = {
        "talk.json": json.dumps({"segments": SEGMENTS}),
        "talk.ctm": "".join(f"talk 1 {0.7 * n:.1f} 0.5 {word}\n" for n, word in words),
    }
    for language, lines in CORPUS.items():
        files[f"talks.{language}"] = files[f"test.{language}"] = "\n".join(lines)
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    Path("calls.plf").write_bytes(
        "((('dónde',0,1),),(('está',0,1),),(('casa',0,1),),)".encode("l1")
    )

    code = "".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
    exec(code, {})
    printed = capsys.readouterr().out.splitlines()
    promised = re.findall(r"print\(.*\)\s+# (.*)", code)
    assert len(promised) >= 4 and [line for line in promised if line not in printed] == []
    assert "The house is big." in Path("talk.en.srt").read_text()
    assert "cottage" in Path("calls.en.txt").read_text()
    assert "casa" in Path("talk.cn").read_text(encoding="utf-8")
    assert any(line.startswith("BLEU 100") for line in printed)
