"""What to type once the decisions are saved, and under which key a browser keeps them."""

import json
import shlex
from pathlib import Path

from learnorder.core.files import digest
from learnorder.settings import bundle
from learnorder.settings.model import Settings


def after_review(settings: Settings, folder: Path, content: str) -> dict[str, str]:
    """`folder` holds the results, and `content` is the digest of the input."""
    assert settings.images
    program = "snakemake" if Path.cwd() == bundle.root() else "learnorder"
    named = [f"name={settings.name}"] if settings.name else []
    columns = settings.columns.model_dump(exclude_none=True)
    given = [f"images={settings.images}", *named]
    given += [f"columns={json.dumps(columns, ensure_ascii=False)}"] if columns else []
    given += [f"class_folder={settings.class_folder}"] if settings.class_folder else []
    cleaned = [f"images={folder / 'curated.csv'}", *named, f"effort={settings.effort}"]
    # Decisions outlive a change to the user's files. Each new curated.csv starts a new round.
    source = settings.images.resolve()
    is_curated = source.parent == folder.resolve()
    return {
        "curate": shlex.join([program, "curate", "--config", *given, "decisions=decisions.csv"]),
        "again": shlex.join([program, "difficulty", "--config", *cleaned]),
        "key": digest([str(source), str(folder), is_curated and content]),
    }
