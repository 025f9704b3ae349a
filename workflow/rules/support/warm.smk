# Local jobs on the CPU share one import of their libraries.

from learnorder.core.warm import dispatcher
from learnorder.training.gpus import visible_gpus


def start_warm_jobs():
    """CUDA does not survive a fork, and a cluster's or conda's jobs are not this Python's."""
    deployed = workflow.deployment_settings.deployment_method
    if workflow.is_main_process and workflow.local_exec and not deployed:
        if SETTINGS.device == "cpu" or not visible_gpus():
            dispatcher.start()


ON_START.append(start_warm_jobs)
