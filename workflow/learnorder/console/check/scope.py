"""Which studies or analyses a check is about."""

from collections.abc import Collection
from pathlib import Path

from learnorder.settings import bundle
from learnorder.settings.model import Settings
from learnorder.studies.reference import CLAIMED, EXTENSIONS, PAPERS, STUDIES

OWN = ["difficulty", "order_effect"]
MEANS = {"extensions": list(STUDIES), "claims": CLAIMED, "curate": ["difficulty"]}
SECTIONS = {"orders": "order_study"}


def scope(targets: Collection[str], settings: Settings) -> list[str]:
    """Those behind the other targets. With none, the papers and each extension that is changed."""
    named: set[str] = set()
    targets = set(targets) - {"compare"}
    for target in targets:
        words = {*Path(target).parts[:-1], Path(target).stem}
        meant = {name for word in words for name in MEANS.get(word, [word])}
        named |= meant & {*STUDIES, *OWN} or set(PAPERS)
    if not targets and settings.images:
        return OWN
    if not targets:
        plain = bundle.shipped(bundle.root(), {"scale": settings.scale})
        keys = {name: SECTIONS.get(name, name) for name in EXTENSIONS}
        changed = [n for n, k in keys.items() if getattr(settings, k, 0) != getattr(plain, k, 0)]
        named = {*PAPERS, *changed}
    return [name for name in (*STUDIES, *OWN) if name in named]
