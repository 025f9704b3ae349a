"""A user's own network, named as `package.module:function`.

The function takes the number of outputs, and returns a module that maps images to them.

The planning calls `try_out` before any job starts, and puts the digest from `source` into each run,
as its `network_source`. So an edit to the network makes new runs. A job then calls `build`, which
wraps the network so that its dropout repeats exactly. Throughout, `classes` is the number of
outputs, and `plugins.blaming` turns an error in the user's code into a message that says where.
"""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from learnorder.core import plugins
from learnorder.core.files import fingerprint
from learnorder.errors import UserError
from learnorder.planning.user_code import code_digest
from learnorder.settings.spec import Network, Run
from learnorder.training.networks._repeatable import Repeatable, seed_all

CONTRACT = (
    "The function takes the number of classes, and returns a torch.nn.Module that maps images "
    "(N, 3, side, side) to logits (N, classes). For a C-score, there is 1 class, or one a bin."
)


def build(run: Run, side: int, outputs: int) -> nn.Module:
    """Create a run's network, after checking that its code is still the planned one."""
    if source(run.network, side, outputs) != run.network_source:
        raise UserError(
            f"{run.network.name} changed while the workflow ran. Give the same command again."
        )
    network = create(run.network, side, outputs, run.weights_seed or run.seed)
    return Repeatable(network, run.augmentation_seed or run.seed)


def source(spec: Network, side: int, classes: int) -> str:
    """Return a digest of the network's code, and of any pretrained weights that it loads.

    The network is created with two seeds. Weights that come out equal were loaded, not drawn.
    """
    code = code_digest(spec.name)
    first = create(spec, side, classes, seed=0)
    second = create(spec, side, classes, seed=1)
    loaded = []
    for one, other in zip(first.parameters(), second.parameters(), strict=False):
        # A layer that starts with only zeros and ones is equal under both seeds too.
        if one.equal(other) and one.unique().numel() > 2:
            loaded.append(one.detach().float().cpu().numpy())
    return f"{code}-{fingerprint(*loaded)[:12]}" if loaded else code


def create(spec: Network, side: int, classes: int, seed: int) -> nn.Module:
    """Call the user's function, and return its network after trying it on a batch."""
    name = spec.name
    with plugins.blaming(f"The network {name} cannot be imported"):
        function = plugins.function("networks", name)
    options = dict(spec.options)
    if spec.width:
        options["width"] = spec.width
    by_keyword = _takes_num_classes(function)
    plugins.check_options(name, function, options, leading=0 if by_keyword else 1)

    with torch.random.fork_rng(devices=[]):
        seed_all(seed, "initialisation")
        with plugins.blaming(f"{name} cannot be called with {classes} classes", CONTRACT):
            if by_keyword:
                network = function(num_classes=classes, **options)
            else:
                network = function(classes, **options)
        if not isinstance(network, nn.Module):
            raise UserError(f"{name} returns a {type(network).__name__}. {CONTRACT}")
        _check_outputs(name, network.eval(), side, classes)
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise UserError(f"{name} has no parameters to train.")
    return network


def try_out(spec: Network, side: int, classes: int) -> None:
    """Check the network in training mode too: there some, like GoogLeNet, return a tuple."""
    network = create(spec, side, classes, seed=0)
    with torch.random.fork_rng(devices=[]):
        _check_outputs(spec.name, network.train(), side, classes)


def _check_outputs(name: str, network: nn.Module, side: int, classes: int) -> None:
    advice = "For your own images, `image_size` sets their side."
    with plugins.blaming(f"{name} fails on images of shape (2, 3, {side}, {side})", advice):
        logits = network(torch.zeros(2, 3, side, side))
    if isinstance(logits, Tensor) and logits.shape == (2, classes):
        return
    if isinstance(logits, Tensor):
        given = f"the shape {tuple(logits.shape)}"
    else:
        given = f"a {type(logits).__name__}"
    mode = "In training mode, for" if network.training else "For"
    raise UserError(f"{mode} 2 images and classes={classes}, {name} gives {given}. {CONTRACT}")


def _takes_num_classes(function: Callable[..., Any]) -> bool:
    """Return whether to pass the number of classes as `num_classes=`, as torchvision and timm need.

    Otherwise it is passed as the first argument. That holds for `build(classes, **options)` too,
    which would accept the keyword, but would then lack its first argument.
    """
    signature = inspect.signature(function)
    try:
        given = signature.bind_partial(num_classes=1)
    except TypeError:
        return False
    first = next(iter(signature.parameters.values()))
    first_is_required = first.default is first.empty and first.kind == first.POSITIONAL_OR_KEYWORD
    return not first_is_required or first.name in given.arguments
