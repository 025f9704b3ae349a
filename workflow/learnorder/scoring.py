"""Score your own images from Python: `from learnorder.scoring import difficulty`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from learnorder.core import files
from learnorder.core.launch import cores, launch
from learnorder.difficulty.lead import lead
from learnorder.errors import UserError
from learnorder.own.difficulty.probabilities import check_order, classes_of
from learnorder.own.difficulty.suggestions import doubted
from learnorder.own.ingest.entries import MAX_FILES, MAX_PIXELS, check_classes
from learnorder.own.ingest.result_folder import check_outside
from learnorder.planning import extras
from learnorder.settings import bundle
from learnorder.settings.layers import merge
from learnorder.settings.own import Effort

__all__ = ["Scores", "difficulty"]

MAX_WIDTH = 4096  # The most features that an image may have.


@dataclass(frozen=True)
class Scores:
    """What `difficulty` returns, with one row for each readable image.

    The first five attributes are the columns of `difficulty.csv` that have the same names.

    Attributes:
        path: Each image's path in the input. It is None for arrays, whose rows keep their order.
        label: Each image's label. Labels that were passed in keep their type.
        score: From 0 to 1. A high score is easy.
        stderr: The score's standard error at effort `full`, and otherwise NaN.
        suggested_label: The class that fits better, or None where the label is not in doubt.
        features: An (N, D) array. It has no columns if probabilities were given.
        skipped: The reason for each file that was not scored, by its path.
    """

    path: list[str] | None
    label: list[Any]
    score: np.ndarray
    stderr: np.ndarray
    suggested_label: list[Any]
    features: np.ndarray
    skipped: dict[str, str]


def difficulty(
    images: str | os.PathLike[str] | Sequence[ArrayLike] | ArrayLike | None = None,
    labels: ArrayLike | None = None,
    *,
    features: ArrayLike | None = None,
    probabilities: ArrayLike | None = None,
    effort: Effort | None = None,
    settings: Mapping[str, Any] | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Scores:
    """Give each image the score that `snakemake difficulty` would give it.

    Give exactly one of `images`, `features` and `probabilities`.

    Args:
        images: The path of a folder, a table or a container, as `images=` takes it. Or uint8
            arrays of shape (H, W), (H, W, 3) or (H, W, 4), which may differ in size.
        labels: One label for each row. A path has its own labels, and all other inputs need these.
        features: Your own features of the images, (N, D), with at most 4,096 columns.
        probabilities: Each class's probability, (N, C), from a model that did not train on the
            image. Labels find their columns by a DataFrame's names, by their categories or by
            number, and otherwise in sorted order, as in scikit-learn.
        effort: "quick", "standard" or "full". For images the default is "standard". Features and
            probabilities allow only "quick".
        settings: Keys of the configuration, such as `{"difficulty": {"model": NAME}}`.
        cache: A folder that keeps the images' features and trainings for later calls. Give the one
            that holds `results/` to share the command's.

    Returns:
        Each image's score and suggested label, and more: see `Scores`.

    Raises:
        UserError: If the input cannot be read, has the wrong shape or does not fit its labels, if
            a setting is not valid, or if the extra `images` is needed and not installed.

    Example:
        found = difficulty("photos", effort="quick", cache="work")
        for path, suggestion in zip(found.path, found.suggested_label):
            if suggestion is not None:
                print(f"{path} may show {suggestion}")
    """
    inputs = [each for each in (images, features, probabilities) if each is not None]
    if len(inputs) != 1:
        raise UserError("Give either `images`, `features` or `probabilities`.")
    config = _checked_config(settings, effort)
    if images is None and config.get("effort", "quick") != "quick":
        raise UserError("Only effort 'quick' works without images. The others train on them.")
    if probabilities is not None:
        return _score_probabilities(probabilities, labels)

    extras.require("images")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        work = Path(cache).expanduser() if cache else scratch
        workspace = _Workspace(config, work, scratch)
        if images is None:
            return _score_features(features, labels, workspace)
        if isinstance(images, str | os.PathLike):
            return _score_path(Path(images), labels, workspace)
        return _score_arrays(images, labels, workspace)


class _Workspace(NamedTuple):
    """The settings and folders for the jobs, each of which runs in a separate process."""

    config: Mapping[str, Any]  # The keys that differ from the shipped settings.
    work: Path  # The working folder, which gets results/.
    scratch: Path  # Deleted after the call.


class _Labels(NamedTuple):
    """The user's labels, numbered in the order in which their names would sort as folders."""

    given: list[Any]
    classes: list[Any]
    numbers: list[int]  # Each row's index into `classes`.


def _checked_config(settings: Mapping[str, Any] | None, effort: Effort | None) -> Mapping[str, Any]:
    """Validate the settings, and return them with `effort` and with any model's path absolute."""
    config = dict(settings or {})
    if effort:
        config["effort"] = effort
    complete = bundle.shipped(bundle.root(), config)  # The defaults, with the user's on top.
    model = Path(complete.difficulty.model).expanduser()
    if model.is_dir():  # The jobs run in another folder.
        return merge(config, {"difficulty": {"model": str(model.resolve())}})
    return config


def _score_path(path: Path, labels: ArrayLike | None, workspace: _Workspace) -> Scores:
    if labels is not None:
        raise UserError("A folder or a CSV file has its own labels. Leave `labels` out.")
    source = path.expanduser().absolute()
    # No result may be written into the input.
    check_outside(source, workspace.work / "results")
    return _score_files(source, {}, workspace)


def _score_arrays(images: Any, labels: ArrayLike | None, workspace: _Workspace) -> Scores:
    """Write the images to temporary files, and score those as the command would.

    The files' labels are codes, such as "0003" for the fourth class, since a user's label may be
    of any type. The suggestions are translated back.
    """
    numbered = _numbered(labels, len(images))
    codes = _sortable_numbers(len(numbered.classes), least_digits=4)
    class_of_code = dict(zip(codes, numbered.classes, strict=True))

    row_codes = [codes[number] for number in numbered.numbers]
    table = _write_images(images, row_codes, workspace.scratch / "images")
    names = {code: str(label) for code, label in class_of_code.items()}
    found = _score_files(table, names, workspace)
    suggested = [class_of_code.get(code) for code in found.suggested_label]
    return replace(found, path=None, label=numbered.given, suggested_label=suggested, skipped={})


def _sortable_numbers(count: int, least_digits: int) -> list[str]:
    """Return the numbers below `count`, padded with zeros so that they keep their order as text."""
    digits = max(len(str(count - 1)), least_digits)
    return [f"{number:0{digits}}" for number in range(count)]


def _score_files(source: Path, class_names: dict[str, str], workspace: _Workspace) -> Scores:
    """Score the images at `source` in a separate process. `class_names` is for its warnings."""
    workspace.work.mkdir(parents=True, exist_ok=True)
    output = workspace.scratch / "scores.npz"
    arguments = {
        "given": {**workspace.config, "images": source},
        "class_names": class_names,
        "output": output,
    }
    launch("own.difficulty.direct", arguments, workspace.work, threads=1)
    columns = files.load_record(output)
    return Scores(
        path=columns["path"],
        label=columns["label"],
        score=np.array(columns["score"]),
        stderr=np.array(columns["stderr"]),
        suggested_label=[label or None for label in columns["suggested_label"]],
        features=files.load(output, "features"),
        skipped=columns["skipped"],
    )


def _score_features(
    features: ArrayLike | None, labels: ArrayLike | None, workspace: _Workspace
) -> Scores:
    """Score each label by its support among similar rows, in a separate process."""
    vectors = _matrix(features, "features")
    count, width = vectors.shape
    numbered = _numbered(labels, count)
    if width > MAX_WIDTH:
        raise UserError(f"There are {width:,} features, and the limit is {MAX_WIDTH:,}.")

    data = workspace.scratch / "features.npz"
    output = workspace.scratch / "support.npz"
    files.save(data, {"features": vectors, "labels": np.array(numbered.numbers, dtype=np.int64)})
    settings = bundle.shipped(bundle.root(), workspace.config)
    arguments = {
        "data": data,
        "class_names": [str(label) for label in numbered.classes],
        "group_near_copies": settings.group_near_copies,
        "output": output,
        "machine": settings.machine.model_dump(),
    }
    threads = min(settings.own_resources.reading_threads, cores())
    launch("own.difficulty.vectors", arguments, workspace.scratch, threads)

    votes = files.load_all(output)
    return Scores(
        path=None,
        label=numbered.given,
        score=votes["support"],
        stderr=np.full(count, np.nan),
        suggested_label=_suggestions(votes["suggested"], numbered.classes),
        features=vectors,
        skipped={},
    )


def _score_probabilities(probabilities: ArrayLike, labels: ArrayLike | None) -> Scores:
    """Score each label by its lead over its rival, the likeliest other class. No job is needed."""
    chances = _matrix(probabilities, "probabilities")
    count, width = chances.shape
    given = _as_list(labels, count)
    add_up_to_one = np.allclose(chances.sum(1, dtype=float), 1, atol=0.02)
    if width < 2 or chances.min() < 0 or not add_up_to_one:
        raise UserError(
            "Each row of `probabilities` must hold two or more numbers from 0 to 1 that add up "
            "to 1. Logits need a softmax first."
        )
    classes = classes_of(probabilities, labels, given, width)  # The class of each column.
    column_of_label = {label: column for column, label in enumerate(classes)}
    columns = np.array([column_of_label[label] for label in given])
    check_order(chances, columns)

    chances = chances.astype(float)
    score, rivals = lead(chances, columns)
    suggested = np.where(doubted(chances, columns, score, rivals), rivals, -1)
    return Scores(
        path=None,
        label=given,
        score=score,
        stderr=np.full(count, np.nan),
        suggested_label=_suggestions(suggested, classes),
        features=np.empty((count, 0)),
        skipped={},
    )


def _suggestions(numbers: np.ndarray, classes: list[Any]) -> list[Any]:
    """Return the class of each number, and None for -1."""
    return [classes[number] if number >= 0 else None for number in numbers.tolist()]


def _as_array(values: Any) -> np.ndarray:
    if hasattr(values, "detach"):  # A tensor, perhaps on a GPU.
        values = values.detach().cpu()
        if values.is_floating_point() and values.itemsize < 4:  # NumPy has no bfloat16.
            values = values.float()
    return np.asarray(values)


def _matrix(values: ArrayLike | None, name: str) -> np.ndarray:
    """Return the argument `name` as a two-dimensional array of finite numbers."""
    matrix = _as_array(values)
    has_numbers = matrix.dtype.kind in "fiu" and matrix.size > 0
    if matrix.ndim != 2 or not has_numbers:
        raise UserError(f"`{name}` must be numbers of shape (N, D), not {matrix.shape}.")
    if not np.isfinite(matrix).all():
        raise UserError(f"`{name}` holds a value that is not finite.")
    return matrix


def _as_list(labels: ArrayLike | None, count: int) -> list[Any]:
    """Return the labels of `count` rows as plain Python values."""
    values = _as_array(labels)
    if values.shape != (count,) or count == 0:
        raise UserError(
            f"`labels` must be a flat sequence with one label for each of {count} rows."
        )
    given = values.tolist()
    # A list is checked as it came: among strings, NumPy has turned a NaN into the label "nan".
    for label in labels if isinstance(labels, list | tuple) else given:
        if _is_missing(label):
            raise UserError("`labels` holds None or NaN. Leave the images with no label out.")
    return given


def _is_missing(label: Any) -> bool:
    """Whether a label is None, NaN or pandas' NA. Importing pandas to ask would be slow."""
    try:
        return label is None or bool(label != label)
    except TypeError:  # A comparison with NA is neither true nor false.
        return True


def _numbered(labels: ArrayLike | None, count: int) -> _Labels:
    """Check the labels of `count` rows, and number their classes."""
    if count > MAX_FILES:
        raise UserError(f"There are {count:,} images, and the limit is {MAX_FILES:,}.")
    given = _as_list(labels, count)
    check_classes(str(label) for label in given)
    classes = sorted(set(given), key=str)
    number_of_label = {label: number for number, label in enumerate(classes)}
    return _Labels(given, classes, [number_of_label[label] for label in given])


def _write_images(images: Sequence[ArrayLike], labels: list[str], folder: Path) -> Path:
    """Write the images as PNG files, and return the table that lists them."""
    folder.mkdir()
    lines = ["path,label\n"]
    # The scores come back in the order of the paths, which must therefore be that of the rows.
    stems = _sortable_numbers(len(labels), least_digits=6)
    for row, (image, label) in enumerate(zip(images, labels, strict=True)):
        name = f"{stems[row]}.png"
        Image.fromarray(_checked_pixels(image, row)).save(folder / name, compress_level=1)
        lines.append(f"{name},{label}\n")
    table = folder / "images.csv"
    files.write_text(table, "".join(lines))
    return table


def _checked_pixels(image: ArrayLike, row: int) -> np.ndarray:
    """Return an image in a shape that Pillow takes."""
    pixels = np.asarray(image)
    channels = pixels.shape[2:]
    has_image_shape = pixels.ndim >= 2 and channels in ((), (1,), (3,), (4,)) and pixels.size > 0
    if pixels.dtype != np.uint8 or not has_image_shape:
        raise UserError(
            f"Image {row} is {pixels.dtype} of shape {pixels.shape}. Give uint8 of shape (H, W), "
            "(H, W, 3) or (H, W, 4), with the channels last."
        )
    height, width = pixels.shape[:2]
    if height * width > MAX_PIXELS:
        raise UserError(f"Image {row} is past the limit of {MAX_PIXELS // 10**6} megapixels.")
    return pixels[..., 0] if channels == (1,) else pixels
