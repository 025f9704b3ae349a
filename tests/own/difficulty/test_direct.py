"""The job behind `learnorder.scoring` says what the command says."""

from pathlib import Path

import pytest
from pictures import picture, put, write_folder

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.difficulty import direct
from learnorder.planning.execute import make

pytestmark = pytest.mark.usefixtures("workdir")


def test_a_table_without_permission_to_read_is_named(monkeypatch):
    table = Path("a.csv")
    table.write_text("path,label\n")
    read_bytes = Path.read_bytes

    def refuse(path):  # A file's mode would not stop root.
        if path.name == table.name:
            raise PermissionError(13, "Permission denied", str(path))
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", refuse)
    with pytest.raises(UserError, match=r"a\.csv cannot be used: Permission denied"):
        direct.main({"images": table}, {}, Path("scores.npz"))


@pytest.mark.parametrize(("grouped", "told"), [(True, "splits leak"), (False, "splits may leak")])
def test_a_near_copy_is_a_sure_leak_only_if_near_copies_are_grouped(monkeypatch, grouped, told):
    class Warned(Exception):
        pass

    def plant_a_copy(catalogue, steps):
        features, copies, _ = steps
        make(catalogue, data := features.arguments["data"])
        splits = files.load(data.path, "splits").tolist()
        pair = [splits.index("train"), splits.index("val")]
        found = {"pairs": [pair], "kinds": ["copy"], "similarity": [0.9]}
        files.save(copies.path, found | {"flaws": [""] * len(splits)})

    def stop_at_the_warning(ties, present):
        raise Warned(*ties.notes(present))

    root = write_folder(Path("in"), {"train/cat": 2, "train/dog": 2})
    put(root / "val/dog/1.png", picture(1, 50))
    monkeypatch.setattr(direct, "_make", plant_a_copy)
    monkeypatch.setattr(direct, "warn_of_leaks", stop_at_the_warning)
    with pytest.raises(Warned, match=told):
        direct.main({"images": root, "group_near_copies": grouped}, {}, Path("scores.npz"))
