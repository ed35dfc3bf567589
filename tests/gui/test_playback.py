import shutil
import subprocess
import sys
import wave

import numpy as np
import pytest

pytest.importorskip("PySide6.QtWidgets")

from PySide6.QtCore import Qt

from slt_gui.playback import Player

RATE = 16_000
SLACK = 0.25  # seconds by which a busy machine may be late


@pytest.fixture
def multimedia():
    return pytest.importorskip("PySide6.QtMultimedia", exc_type=ImportError)


@pytest.fixture
def player(qtbot):
    player = Player()
    qtbot.addWidget(player)
    player.show()
    return player


@pytest.fixture
def ramp(tmp_path):
    """Three seconds in which each sample's value is its time in tenths of a millisecond."""
    path = tmp_path / "talk #1 100% é.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.arange(3 * RATE) * 10_000 // RATE).astype("<i2").tobytes())
    return path


def replay(qtbot, player, start, end, subtitle=""):
    with qtbot.waitSignal(player.stopped, timeout=10_000) as stop:
        player.play(start, end, subtitle)
    return stop.args[0]


def listen(player, multimedia):
    """A list that fills with the start time and the bytes of each piece of sound played."""
    heard = []
    tap = multimedia.QAudioBufferOutput(player.media)
    player.media.setAudioBufferOutput(tap)

    def hear(buffer):
        if buffer.isValid():
            heard.append((buffer.startTime() / 1e6, bytes(buffer.constData())))

    tap.audioBufferReceived.connect(hear, Qt.ConnectionType.QueuedConnection)
    return heard


def test_replays_a_segment_of_a_real_talk(qtbot, player, multimedia, shared):
    player.open(shared / "data/talks/audio/jfk.flac")
    heard = listen(player, multimedia)
    for start, end in [(5.4, 6.2), (3.2, 3.9)]:
        heard.clear()
        assert end <= replay(qtbot, player, start, end) < end + SLACK
        qtbot.wait(150)
        assert not player.media.isPlaying()
        assert heard[0][0] == pytest.approx(start, abs=0.11)
        assert heard[-1][0] == pytest.approx(end, abs=SLACK)


def test_the_samples_played_are_those_of_the_segment(qtbot, player, multimedia, ramp):
    player.open(ramp)
    heard = listen(player, multimedia)
    assert 1.9 <= replay(qtbot, player, 1.3, 1.9) < 1.9 + SLACK
    times = np.frombuffer(b"".join(sound for _, sound in heard), "<i2") / 10_000
    assert times[0] == pytest.approx(1.3, abs=0.07)
    assert times[-1] == pytest.approx(1.9, abs=SLACK)


def test_replays_again_after_the_recording_has_run_out(qtbot, player, multimedia, ramp):
    player.open(ramp)
    assert replay(qtbot, player, 2.7, 9) == pytest.approx(3, abs=0.1)
    assert 1.2 <= replay(qtbot, player, 1, 1.2) < 1.2 + SLACK


def test_the_button_stops_and_plays_again(qtbot, player, multimedia, ramp):
    player.open(ramp)
    with qtbot.waitSignal(player.started):
        player.play(0.5, 3, "<b>bold</b> &amp;")
    assert player.subtitle.text() == "<b>bold</b> &amp;"
    assert player.subtitle.textFormat() == Qt.TextFormat.PlainText
    assert not player.picture.isVisible()
    qtbot.mouseClick(player.button, Qt.MouseButton.LeftButton)
    assert not player.media.isPlaying()
    with qtbot.waitSignal(player.started) as start:
        qtbot.mouseClick(player.button, Qt.MouseButton.LeftButton)
    assert start.args == [0.5]


def test_video_shows_the_segment_s_picture(qtbot, player, multimedia, tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is needed to make a video")
    film = "color=red:64x36:d=1[a];color=blue:64x36:d=1[b];[a][b]concat"
    subprocess.run(["ffmpeg", "-v", "error", "-lavfi", film, tmp_path / "talk.mp4"], check=True)
    for _ in range(2):
        player.open(tmp_path / "talk.mp4")
        replay(qtbot, player, 1.2, 1.6)
        assert player.picture.isVisible()
        colour = player.picture.grab().toImage().pixelColor(player.picture.rect().center())
        assert colour.blue() > 200 > colour.red()


def message_of(qtbot, player, action):
    with qtbot.waitSignal(player.failed) as failure:
        action()
    assert player.subtitle.text() == failure.args[0]
    assert not player.is_playing()
    return failure.args[0]


def test_a_moved_file_is_named(qtbot, player, multimedia, ramp):
    player.open(ramp)
    replay(qtbot, player, 0, 0.1)
    ramp.rename(ramp.with_name("elsewhere.wav"))
    for action in (lambda: player.play(0, 1), lambda: player.open(ramp)):
        assert f"{ramp}: it was moved" in message_of(qtbot, player, action)


@pytest.mark.parametrize("content", [b"", b"not sound\n" * 50])
def test_an_unplayable_file_does_not_spoil_the_next(qtbot, player, multimedia, ramp, content):
    bad = ramp.with_name("bad.mp3")
    bad.write_bytes(content)
    for action in (lambda: player.open(bad), lambda: player.play(0, 1)):
        assert f"Cannot play {bad}" in message_of(qtbot, player, action)
    player.open(ramp)
    assert replay(qtbot, player, 0, 0.1) >= 0.1


def test_a_segment_past_the_end(qtbot, player, multimedia, ramp):
    player.open(ramp)
    message = message_of(qtbot, player, lambda: player.play(61, 62))
    assert message == "The segment starts at 1:01.0, but the recording ends at 0:03.0."


def test_without_a_sound_device_it_says_so_once(qtbot, player, multimedia, ramp, monkeypatch):
    monkeypatch.setattr(multimedia.QMediaDevices, "defaultAudioOutput", multimedia.QAudioDevice)
    messages = []
    player.failed.connect(messages.append)
    player.open(ramp)
    replay(qtbot, player, 0, 0.1)
    replay(qtbot, player, 0, 0.1)
    assert ["No sound device" in message for message in messages] == [True]
    assert "no sound" in player.clock.text()


def test_without_the_extra(qtbot, player, ramp, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)
    assert not Player.available()
    for action in (lambda: player.open(ramp), lambda: player.play(0, 1)):
        assert 'pip install ".[playback]"' in message_of(qtbot, player, action)


def test_without_its_system_libraries(qtbot, player, ramp, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)
    monkeypatch.setattr(Player, "available", staticmethod(lambda: True))
    assert "system library" in message_of(qtbot, player, lambda: player.open(ramp))


def test_multimedia_is_not_loaded_before_a_file_is_opened():
    script = (
        "import sys; from PySide6.QtWidgets import QApplication;"
        "from slt_gui.playback import Player; app = QApplication(['', '-platform', 'offscreen']);"
        "Player().available(); sys.exit('PySide6.QtMultimedia' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
