import os
import stat

import pytest

from slt.core.files import writing_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("permissions", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(tmp_path, permissions):
    path = tmp_path / "out.txt"
    path.touch()
    path.chmod(permissions)
    with writing_text(path) as file:
        file.write("new")
        assert all(mode(entry) & ~permissions == 0 for entry in tmp_path.iterdir())
    assert (path.read_text(), mode(path)) == ("new", permissions)


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    with writing_text(tmp_path / "new"):
        pass
    assert mode(tmp_path / "new") == mode(tmp_path / "usual")


def test_a_read_only_file_is_kept(tmp_path, monkeypatch):
    path = tmp_path / "out.txt"
    path.write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # No mode stops the superuser.
    with pytest.raises(PermissionError), writing_text(path):
        pass
    assert path.read_text() == "old"


def test_a_named_descriptor_is_written_where_it_stands(tmp_path):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        log.write(b"before ")
        with writing_text(f"/dev/fd/{log.fileno()}") as file:
            file.write("text")
        log.write(b" after")
    assert (tmp_path / "log").read_text() == "before text after"


def test_an_error_names_the_output_and_not_its_draft(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError) as caught, writing_text(tmp_path / "file/out.txt"):
        pass
    assert caught.value.filename == str(tmp_path / "file/out.txt")
