# What the rules of `order_effect` pass to their programs.

TRIED_NETWORK = "results/jobs/own/network.json"
ORDER_TABLE = own("order_effect", "listing", "data", "split", "orders", "better")
ORDER_PAGE = own("order_effect", "listing", "data", "split", "runs", "about", "name")


def own_network(wildcards):
    return own("order_effect", "network")(wildcards)["network"]


def nudged_runs(wildcards):
    return {"runs": own("order_effect", "nudged")(wildcards)["nudged"]}
