# Where Snakemake's SLURM plugin (2.8) is made to behave otherwise. Each method says why.

import subprocess

from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo


def changed_executor(original):
    class Executor(original):
        cores = "all"  # The node's, however few the submitting host has.

        def additional_general_args(self):
            """The plugin would start the job through srun, which answers SIGTERM with SIGKILL."""
            # Arrays need the plugin's launcher, which does not use srun for them.
            return super().additional_general_args() if self.array_jobs else "--executor local"

        def get_python_executable(self):
            relay = shlex.quote(str(ROOT / "profiles/slurm/relay.sh"))
            return f"exec sh {relay} {super().get_python_executable()}"

        def run_jobs(self, jobs):
            """Stored runs take no place in the queue, even if forced or given new input files."""
            single = [job for job in jobs if not job.is_group()]
            stored = [job for job in single if has_only_stored_runs(job.wildcards)]
            for job in stored:
                self.run_job_pre(job)
                work = planned(job.wildcards)
                files.write_json(work.path, work.receipt())
                self.report_job_success(SubmittedJobInfo(job))
            super().run_jobs([job for job in jobs if job not in stored])

        async def check_active_jobs(self, active_jobs):
            """The plugin waits for SLURM to requeue a job, for ever if SLURM has dropped it."""
            waiting = [info async for info in super().check_active_jobs(active_jobs)]
            keys = {info.external_jobid for info in waiting}
            dropped = {key for key in keys if self.states.get(key) in ("PREEMPTED", "NODE_FAIL")}
            dropped = dropped and self.no_longer_queued(dropped)
            for info in waiting:
                if (key := info.external_jobid) not in dropped:
                    yield info
                    continue
                if self.states[key] == "PREEMPTED":  # No fault of the job, so it keeps its retries.
                    info.job.attempt -= 1
                self.report_job_error(info, msg=f"SLURM dropped job {key}: {self.states[key]}. ")

        def no_longer_queued(self, keys):
            """Accounting can lag behind a requeue, so ask the controller before submitting again."""
            command = ["squeue", "--noheader", "--format=%i %A", f"--name={self.run_uuid}"]
            command += ["--clusters=all"] if self._submitted_job_clusters else []
            queue = subprocess.run(command, capture_output=True, text=True)
            return set() if queue.returncode else keys - set(queue.stdout.split())

    return Executor


def gpu_options(job):
    """The plugin refuses a type with a hyphen, and would ask for the GPU both ways."""
    gres, model, count = (job.resources.get(name) for name in ("gres", "gpu_model", "gpu"))
    options = [f"--gres={gres}"] if gres else []
    if count and not (SETTINGS.slurm.gres or "gpu" in (gres or "")):
        options.append(f"--gpus={model}:{count}" if model else f"--gpus={count}")
    return f" {shlex.join(options)}"


def change_slurm_plugin():
    if workflow.executor_plugin.name != "slurm":
        return
    import snakemake_executor_plugin_slurm as plugin

    executor, query = workflow.scheduler._executor, plugin.query_job_status

    async def query_and_keep(*arguments):
        """sacct says "CANCELLED by 1234", which the plugin takes for a job that still runs."""
        states, seconds = await query(*arguments)
        executor.states = {key: state.partition(" ")[0] for key, state in (states or {}).items()}
        return states and executor.states, seconds

    plugin.query_job_status, plugin.set_gres_string = query_and_keep, gpu_options
    executor.states = {}
    executor.__class__ = changed_executor(plugin.Executor)


ON_START.append(change_slurm_plugin)
