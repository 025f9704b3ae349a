"""`curate` as users call it, and as they stop it."""

import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from browser import chromium
from curating import (
    CURATED,
    FOLDER,
    RECORD,
    decide,
    edit,
)
from helpers import ROOT, Checkout, run_command, starting_with, wait_for
from pictures import picture, put, read_rows, small, write_folder
from pyarrow import parquet

pytestmark = pytest.mark.usefixtures("workdir")


@pytest.mark.slow
def test_the_commands_from_a_folder_of_any_name(tiny_model):
    def snakemake(target, *config):
        command = [sys.executable, "-m", "snakemake", target, "-s", ROOT / "Snakefile", "-c1"]
        model = f"difficulty={{model: {tiny_model}, image_size: 32}}"
        return run_command([*command, "--config", model, "effort=quick", *config], Path())

    root = write_folder(Path("pets <old>\xa0🐈"), {"train/cat": 9, "train/dog": 9})
    put(root / "train/cat/wrong.png", picture(1, 50))
    put(root / "val/dog/copy.bmp", picture(1, 0))
    said = snakemake("curate", f"images={root}", f"decisions={decide('train/cat/wrong.png,keep')}")
    assert "1 confirmed as they are" in said
    folder = Path("results/own/pets (old)\xa0🐈")
    assert "train/dog/0.png" in [row["path"] for row in read_rows(folder / "changes.csv")]
    features = sorted(Path("results/data/shelves").glob("*/*"))
    snakemake("difficulty", f"images={folder}/curated.csv")
    rows = {row["path"]: row for row in read_rows(folder / "difficulty.csv")}
    assert "train/dog/0.png" not in rows
    assert float(rows["train/cat/wrong.png"]["score"]) < 0.2
    assert rows["train/cat/wrong.png"]["suggested_label"] == ""
    assert sorted(Path("results/data/shelves").glob("*/*")) == features


def command(target, *options):
    return [sys.executable, "-m", "snakemake", target, "-s", ROOT / "Snakefile", "-c1", *options]


@pytest.mark.slow
def test_no_command_loses_the_record_and_a_dry_run_writes_nothing():
    given = ["--config", f"images={write_folder(Path('pets'))}"]
    decided = [*given, f"decisions={decide('cat/0.png,drop')}"]
    assert "in record.csv: 1" in run_command(command("curate", "-n", *decided), Path())
    assert not Path("results").exists()
    run_command(command("curate", *decided), Path())
    RECORD.unlink()
    run_command(command("curate", *decided), Path())
    assert "Nothing to be done" in run_command(command("curate", *decided), Path())
    edit(RECORD, lambda row: row | {"action": "keep"})
    assert "1 confirmed as they are, 0 dropped" in run_command(command("curate", *decided), Path())
    changes = FOLDER / "changes.csv"
    changes.write_text("my notes")
    assert "changes.csv was edited" in run_command(command("curate", *given), Path())
    assert [copy.read_text() for copy in FOLDER.glob("given/*-changes.csv")] == ["my notes"]
    assert read_rows(changes)[0]["change"] == "kept"
    run_command(command("curate", "--delete-all-output", *given), Path())
    assert not CURATED.exists() and len(read_rows(RECORD)) == 1


# The job waits for its signal as it begins to write the table.
WAITING = """
import sys, time

def hook(event, arguments):
    if event == "open" and "/.curated.csv." in str(arguments[0]):
        open("waiting", "w").close()
        time.sleep(120)

sys.addaudithook(hook)
"""


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_curate_leaves_the_table_that_it_was_given(stop):
    first = f"images={write_folder(Path('pets'))}", f"decisions={decide('cat/0.png,drop')}"
    run_command(command("curate", "--config", *first), Path())
    again = ["--config", f"images={CURATED}", f"decisions={decide('cat/1.png,drop')}"]
    arguments = command("curate", "--nolock", *again)
    env = os.environ | starting_with(WAITING, Path.cwd())
    with subprocess.Popen(arguments, env=env, start_new_session=True) as process:
        wait_for(Path("waiting").exists)
        os.killpg(process.pid, stop)
    assert process.returncode
    assert len(read_rows(CURATED)) == 17
    assert "16 of 18 images" in run_command(arguments, Path())


OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": "hf"}


@pytest.mark.slow
def test_the_docs_lead_from_parquet_shards_to_a_cleaned_folder(workdir, tiny_model):
    checkout, page = (
        Checkout.fresh(workdir, small(tiny_model)),
        (ROOT / "docs/cleaning.md").read_text(),
    )
    features = {"label": {"_type": "ClassLabel", "names": ["cat", "dog", "eel"]}}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    Path("pets/data").mkdir(parents=True)
    for split, numbers in {"train": range(120), "test": range(120, 180)}.items():
        rows = []
        for n in numbers:
            picture(n % 3, n).save(buffer := io.BytesIO(), "PNG")
            rows.append(
                {"image": {"bytes": buffer.getvalue()}, "label": n % 3 + (n in (0, 3, 6, 9))}
            )
        parquet.write_table(
            pa.Table.from_pylist(rows, metadata=about), f"pets/data/{split}-0.parquet"
        )
    first, *later = (shlex.split(each)[1:] for each in re.findall(r"```bash\n(.*)\n```", page))
    checkout.snakemake(*first)
    with chromium() as browser:
        (tab := browser.new_page()).goto((workdir / "results/own/pets/difficulty.html").as_uri())
        tab.click("[data-all=relabel]")
        with tab.expect_download() as started:
            tab.keyboard.press("Control+s")
        started.value.save_as("decisions.csv")
    said = [checkout.snakemake(*command, shown=True) for command in later]
    assert "4 relabelled" in said[0] and "cleaning" in said[1] and "keep-0.5" in said[1]
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    code += "print(len(train), splits.num_rows)"
    assert "60 {'train': 60, 'test': 60}" in run_command(
        [sys.executable, "-c", code], workdir, env=os.environ | OFFLINE
    )
    assert len(read_rows(Path("pets-clean/record.csv"))) == 4
    table = "images=results/own/pets/curated.csv"
    checkout.snakemake("curate", "--config", table, "export=again")
    assert read_rows(Path("again/images.csv")) == read_rows(Path("pets-clean/images.csv"))
    said = checkout.snakemake("curate", "--config", "images=pets", shown=True)
    assert "180 of 180" in said and "keep=0.5 had pruned are back" in said
