"""A user's own images: decoding, features, scores and splits."""

import numpy as np
from helpers import write_timm_model
from pictures import picture, put, write_folder

from golden import check, made, stored
from golden.difficulty import LABELS, held_out_runs, vectors
from golden.training import MACHINE
from learnorder.core import files
from learnorder.own.ingest.listing import survey


def decoded(folder):
    root = write_folder(folder / "images")
    put(root / "dog/copy.bmp", picture(0, 1))
    put(root / "eel/wide.png", picture(2, 9, (40, 20)).convert("LA"))
    listing = survey(root, folder / "memo").store(folder / "listings")
    return listing, made(
        folder, "own.ingest.prepare", listing=listing, side=8, cache=folder / "decoded"
    )


@check("own images", "own.ingest.prepare")
def images(folder):
    found = files.load_all(decoded(folder)[1])
    return {key: found[key] for key in ("images", "labels", "groups", "contents", "splits")}


@check("own features", "own.difficulty.features")
def features(folder):
    (listing, data), model = decoded(folder), write_timm_model(folder / "model", "test_resnet")
    given = {"listing": listing, "data": data, "model": str(model), "size": 32}
    given |= {"cache": folder / "features", "machine": MACHINE}
    return files.load_all(made(folder, "own.difficulty.features", **given))


@check("support for own labels", "difficulty.support")
def support(folder):
    data = stored(folder, "data", labels=np.where(np.arange(96) < 90, LABELS, 0))
    given = {"data": data, "features": vectors(folder), "machine": MACHINE}
    return files.load_all(made(folder, "difficulty.support", **given))


@check("own scores", "own.difficulty.scores")
def scores(folder):
    support = stored(folder, "support", support=np.random.RandomState(0).beta(0.6, 0.2, 96))
    runs, found = held_out_runs(folder, ratios=(0.3, 0.5)), {}
    for effort, same in [("quick", []), ("standard", [runs[4:]]), ("full", [runs[:4], runs[4:]])]:
        path = made(folder, "own.difficulty.scores", effort=effort, support=support, runs=same)
        found |= {f"{effort}/{key}": files.load(path, key) for key in ("score", "stderr")}
    return found


def grouped(folder):
    return stored(folder, "data", labels=LABELS, groups=np.arange(96) % 90, splits=[""] * 96)


@check("own split", "own.order_effect.split")
def split(folder):
    return files.load_all(
        made(folder, "own.order_effect.split", data=grouped(folder), test_share=0.2)
    )


@check("own subsets", "difficulty.subsets")
def subsets(folder):
    return files.load_all(
        made(folder, "difficulty.subsets", data=grouped(folder), ratio=0.7, repeat=1)
    )
