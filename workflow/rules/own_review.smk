# Looking at the scores of a user's images.


# The scores as one page.
rule show_difficulty:
    input:
        data=own_input("difficulty", "data"),
        scores=own_input("difficulty", "scores"),
    output:
        output=f"{OWN_FOLDER}/difficulty.html",
    log:
        "results/logs/show_difficulty.log",
    params:
        version=version(
            "own.difficulty.page", own("difficulty", "listing", "data", "scores", "about", "name")
        ),
        call=call(own("difficulty", "listing", "data", "scores", "about", "name")),
    shell:
        "python -m learnorder.job own.difficulty.page {params.call} --log {log:q}"


rule difficulty:
    """Which of your own images are hard, mislabelled or duplicated? Give images=PATH."""
    input:
        rules.tabulate_difficulty.output,
        rules.show_difficulty.output,
