# What this machine's GPU or compiler lacks is said before any job starts.

from learnorder.training import readiness


def announce_problems():
    """A job on a cluster or in conda has a machine or a torch of its own, and checks those."""
    deployed = workflow.deployment_settings.deployment_method
    if workflow.local_exec and not deployed and not workflow.touch:
        if any("gpu" in job.rule.resources for job in workflow.dag.needrun_jobs()):
            with user_faults():
                for warning in readiness.announce(SETTINGS.machine):
                    logger.warning(warning)


ON_START.insert(0, announce_problems)
