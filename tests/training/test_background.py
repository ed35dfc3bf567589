from threading import Event, Timer

import pytest

from slt.core.executor import Executor
from slt.training import background


def test_the_result_is_waited_for_beyond_one_poll(monkeypatch):
    monkeypatch.setattr(background, "_POLL_SECONDS", 0.001)
    released = Event()
    result = background.start(released.wait, Executor(2))
    Timer(0.02, released.set).start()
    assert result() is True


def test_the_works_own_timeout_reaches_the_caller():
    def work():
        raise TimeoutError("its own")

    with pytest.raises(TimeoutError, match="its own"):
        background.start(work, Executor(2))()
