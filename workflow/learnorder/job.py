"""`python -m learnorder.job`: the command of every rule. `planning/commands.py` has its options.

Importing torch takes seconds, which is longer than many jobs need. So the workflow may keep a
*warm* process that has already imported it, and that forks to run each job.
"""

import sys

from learnorder.warm.stand_in import hand_over


def main() -> None:
    """Let a warm process run the job if there is one, and otherwise run it here."""
    arguments = sys.argv[1:]
    hand_over(arguments)  # It returns only if no warm process has taken the job.

    from learnorder.planning.commands import run  # A job that is handed over need not load this.

    run(arguments)


if __name__ == "__main__":
    main()
