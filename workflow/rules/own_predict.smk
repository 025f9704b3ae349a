# Score images that need no labels, with the weights of a run.
#
# The rule calls `main` of own.predict.table, with what `prediction_arguments` takes from the plan.
# `stored_inputs` has the stored files among those made first. {own} is results/own/<name>.


# Each image's path and its score. A high score is easy.
use rule derive as tabulate_predictions with:
    input:
        stored_inputs(prediction_arguments),
        call=call_file("own.predict.table", prediction_arguments),
    output:
        table="{own}/predicted.csv",
    log:
        "results/logs/tabulate_predictions/{own}.log",
    localrule: True


rule predict:
    """Score images with a trained model. Give images=PATH, and model=RUN or a file of weights."""
    input:
        target_inputs(*own_outputs(rules.tabulate_predictions)),
