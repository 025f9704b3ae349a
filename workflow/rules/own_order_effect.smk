# Does order matter on a user's images? The ordering paper's design, with a better order beside it.
#
# The runs are planned in own/order_effect/plan.py. The first rule only gives their jobs a name and
# their resources: {step} matches a job's label, such as runs/own/random-seed0.
#
# A `derive` rule calls `main` of the module that its `call_file` names, with the rule's named files
# and what the `..._arguments` function takes from the plan. `stored_inputs` adds the stored runs
# and data among those, and so has them made first.
# {own} is the folder results/own/<name>.


# Train one seed in each fold of one kind of order. The kind `nudged` measures what rounding alone
# does: it repeats one fold, with the initial weights moved by one unit in the last place.
use rule train_own_held_out as train_own_orders with:
    wildcard_constraints:
        step=r"runs/own/\w+-seed\d+",


# Held-out accuracy after each order, or after each nudge.
use rule derive as measure_order_effect with:
    input:
        stored_inputs(order_effect_run_arguments),
        call=call_file("studies.ordering.measure", order_effect_run_arguments),
    output:
        metrics="{own}/order_effect_{kind}.csv",
    log:
        "results/logs/measure_order_effect/{own}/{kind}.log",
    wildcard_constraints:
        kind="runs|rounding",
    localrule: True


# The effects of order, seed and rounding with their intervals, and the orders themselves.
use rule derive as tabulate_order_effect with:
    input:
        stored_inputs(order_effect_table_arguments),
        metrics="{own}/order_effect_runs.csv",
        rounding="{own}/order_effect_rounding.csv",
        call=call_file(
            "own.order_effect.table",
            order_effect_table_arguments,
            always=must_be_rewritten("order_effect.csv"),
        ),
    output:
        table="{own}/order_effect.csv",
        exported=directory("{own}/orders"),
    log:
        "results/logs/tabulate_order_effect/{own}.log",
    localrule: True


# A page that explains the effects in plain words.
use rule derive as show_order_effect with:
    input:
        stored_inputs(order_effect_page_arguments),
        metrics="{own}/order_effect_runs.csv",
        table="{own}/order_effect.csv",
        call=call_file("own.order_effect.page", order_effect_page_arguments),
    output:
        output="{own}/order_effect.html",
    log:
        "results/logs/show_order_effect/{own}.log",
    localrule: True


rule order_effect:
    """Does order matter on your own images? Give images=PATH."""
    input:
        target_inputs(*own_outputs(rules.tabulate_order_effect, rules.show_order_effect)),


ruleorder: train_own_orders > train
