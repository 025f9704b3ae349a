# What the review page is given.

from learnorder.own.difficulty.commands import after_review

REVIEW_PAGE = own(
    "difficulty",
    *("listing", "data", "scores", "copies", "about", "name"),
    commands=OWN and after_review(SETTINGS, OWN_RESULTS.folder, OWN.source.content),
)
