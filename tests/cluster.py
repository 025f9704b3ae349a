"""A real one-node SLURM on loopback, with two stand-in GPUs and no accounting.

A job in the partition `urgent` preempts those in `main` and `other`.
"""

import importlib.util
import os
import shutil
import socket
import stat
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from helpers import wait_for

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller}
SlurmdPort={node}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket,cred_expire=5
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MinJobAge=1200
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 Features=fast \
Gres=gpu:fake:1,gpu:a100-80gb:1
PartitionName=main Nodes=localhost Default=YES MaxTime=INFINITE State=UP
PartitionName=other Nodes=localhost MaxTime=INFINITE State=UP
PartitionName=urgent Nodes=localhost MaxTime=INFINITE State=UP PriorityTier=2
"""


def obstacle():
    if not all(map(shutil.which, ["slurmctld", "slurmd", "munged"])):
        return "needs SLURM: apt-get install slurm-wlm munge"
    if not importlib.util.find_spec("snakemake_executor_plugin_slurm"):
        return "needs the SLURM plugin: pip install -e '.[slurm]'"
    return "needs root, to start SLURM's daemons" if os.geteuid() else None


def _free_ports():
    with socket.socket() as first, socket.socket() as second:
        for listener in (first, second):
            listener.bind(("127.0.0.1", 0))
        return {"controller": first.getsockname()[1], "node": second.getsockname()[1]}


@contextmanager
def running():
    """Yield the environment in which SLURM's commands reach this cluster."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        (home := Path(name)).chmod(0o755)
        for folder in ("state", "spool", "bin"):
            (home / folder).mkdir()
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        for index in range(2):
            os.mknod(home / f"gpu{index}", stat.S_IFCHR | 0o666, os.makedev(1, 3))
        (home / "gres.conf").write_text(
            f"Name=gpu Type=fake File={home}/gpu0\nName=gpu Type=a100-80gb File={home}/gpu1\n"
        )
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, **_free_ports()))
        # The job-step plugin drops SLURM_CONF, and without one these would ask DNS.
        for tool in ("srun", "scontrol"):
            wrapper = f'#!/bin/sh\nSLURM_CONF={home}/slurm.conf exec {shutil.which(tool)} "$@"\n'
            (home / "bin" / tool).write_text(wrapper)
            (home / "bin" / tool).chmod(0o755)
        env = os.environ | {
            "SLURM_CONF": f"{home}/slurm.conf",
            "PATH": f"{home}/bin:{os.environ['PATH']}",
        }

        def start(*command):
            log = stack.enter_context((home / f"{command[0]}.out").open("w"))
            daemon = stack.enter_context(subprocess.Popen(command, env=env, stdout=log, stderr=log))
            stack.callback(daemon.terminate)

        own = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket", *own)
        wait_for((home / "munge.socket").exists, 20)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        state = ["sinfo", "--noheader", "--partition=main", "--format=%T"]
        wait_for(
            lambda: subprocess.run(state, env=env, capture_output=True).stdout == b"idle\n", 60
        )
        stack.callback(subprocess.run, ["scancel", "--user=root"], env=env)
        yield env
