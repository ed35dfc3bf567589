import os
import shutil
import subprocess
import sys
from pathlib import Path

import slt

CALLER = """
from slt.callee import value
from slt.core.jit import kernel

@kernel
def call():
    return value()
"""
CALLEE = """
from slt.core.jit import inline

@inline
def value():
    return {}
"""
SCRIPT = (
    "import logging; logging.basicConfig(level='INFO'); from slt.caller import call; print(call())"
)


def test_the_cache_is_used_and_follows_a_change_in_a_callee(tmp_path):
    package = tmp_path / "slt"
    shutil.copytree(Path(slt.__file__).parent / "core", package / "core")
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)

    def run(value, cache=tmp_path / "cache"):
        (package / "callee.py").write_text(CALLEE.format(value))
        environment = os.environ | {"SLT_CACHE": str(cache)}
        command = [sys.executable, "-B", "-c", SCRIPT]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return int(done.stdout), "Compiling kernels" in done.stderr

    assert [run(1), run(1), run(2), run(1)] == [(1, True), (1, False), (2, True), (1, False)]
    assert run(2, cache=package / "caller.py" / "nowhere") == (2, True)
    for file in (tmp_path / "cache").glob("kernels/*/*"):
        os.utime(file, (0, 0))
    run(3)
    assert len(list((tmp_path / "cache").glob("kernels/*/*"))) == 1
