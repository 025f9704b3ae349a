"""The steps of `evaluate`. `plan` gives what its table and its page read."""

from typing import Any

from learnorder.difficulty import plan as shared
from learnorder.difficulty.parts import HELD_OUT
from learnorder.own.difficulty.plan import described_images
from learnorder.own.ingest.plan import Input
from learnorder.own.order_effect.plan import held_apart
from learnorder.planning.shared import CLASSES, run_fields


def plan(first: Input, curation: dict[str, Any]) -> dict[str, Any]:
    settings, described = first.settings.evaluate, described_images(first)
    data, features = described["data"], described["features"]
    given = {entry.split in HELD_OUT for entry in first.listing.images}
    shares = sorted({*settings.shares, first.history.keep} - {1}, reverse=True)
    variants = first.plan.step(
        "own.evaluate.variants",
        "data/own_rows",
        "own-variants",
        curation=curation,
        features=features,
        support=shared.support(first.data, "own", apart=len(given) == 2 or None, **described),
        split=None if True in given else held_apart(first, data),
        shares=shares,
        seeds=settings.seeds,
    )
    about = {"model": first.settings.difficulty.model, "shares": shares}
    if settings.classifier == "probe":
        given_rows = {"data": data, "features": features, "variants": variants}
        probe = first.plan.step("own.evaluate.probe", "data/own_rows", "own-probe", **given_rows)
        return {"variants": variants, "probe": probe, "runs": {}, "about": about}
    rows, runs = {"data": data, "split": variants}, {}
    fields = {"objective": CLASSES, **run_fields(first.data, first.settings.difficulty)}
    names = ["raw", "curated", *(f"{way}-{s:g}" for s in shares for way in ("keep", "random"))]
    for seed in range(settings.seeds):
        for name in names:
            part = f"train/{name}/{seed * name.startswith('random')}"
            train = rows | {"part": part, "targets": None if name == "raw" else variants}
            tests = {"test": rows | {"part": "judged"}}
            runs[f"{name}/{seed}"] = first.plan.run(
                "own", f"{name}-seed{seed}", seed=seed, train=train, tests=tests, **fields
            )
        first.plan.train(f"own/evaluate-seed{seed}", list(runs.values()))
    about["network"] = first.settings.difficulty.network.name
    return {"variants": variants, "probe": None, "runs": runs, "about": about}
