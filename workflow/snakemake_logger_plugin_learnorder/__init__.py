"""A Snakemake logger that shows one line of progress, with the warnings and errors above it.

The workflow speaks to it through these `extra` fields of its log messages:

- `upcoming`: by job number, the kind of each job to come and the networks that it will train. An
  empty mapping takes the line of progress away.
- `idle_summary`: a function that returns what to say after a dry run, or if all is up to date.
  Snakemake calls no hook in those cases.
- `target_hint`: a function that returns what to say of a target that no rule makes.

When a job fails, the display has already shown the errors in the job's log file. Snakemake's own
account of the failure is added only if that file names no error.

It must not import learnorder, since the Snakefile chooses which copy of that is used.
"""

import logging
import os
import sys
from collections.abc import Callable

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from .display import Display

# With these variables set, a job writes only to its log, and libraries draw no bars of their own.
QUIET_VARIABLES = ["LEARNORDER_DISPLAY", "TQDM_DISABLE", "HF_HUB_DISABLE_PROGRESS_BARS"]

# Snakemake attaches no event to these messages, so their words are all that identifies them.
ENDS_WITHOUT_HOOK = ("Nothing to be done", "This was a dry-run")
WAITS_FOR_JOBS = "Will exit after"
# After a failure or an interruption, these add nothing to what the workflow's own hook says.
REDUNDANT_ENDINGS = ("did not complete", "Exiting because", "Shutting down")


class LogHandler(LogHandlerBase):
    """Receives each message of Snakemake and of the workflow, and decides what the user sees."""

    has_filter = True
    has_formatter = True
    writes_to_file = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        self.display = Display(sys.stderr)
        self.has_started = False
        self.rule_exception = ""  # Held back until the error of its job, which may say more.
        self.idle_summary: Callable[[], str] | None = None
        self.target_hint: Callable[[], str] | None = None
        self.final_message: Callable[[], str] | None = None  # Whichever of those two applies.
        if self.writes_to_stream:
            for variable in QUIET_VARIABLES:
                os.environ[variable] = "1"

    @property
    def writes_to_stream(self) -> bool:
        """Whether the display replaces Snakemake's output. Any option for output turns it off."""
        options = ("printshellcmds", "verbose", "debug_dag", "show_failed_logs", "quiet", "dryrun")
        return not any(getattr(self.common_settings, option) for option in options)

    def emit(self, record: logging.LogRecord) -> None:
        """Handle one message."""
        self.idle_summary = getattr(record, "idle_summary", self.idle_summary)
        self.target_hint = getattr(record, "target_hint", self.target_hint)
        if self.target_hint and getattr(record, "exception", None) == "MissingRuleException":
            self.final_message = self.target_hint
            return
        if record.getMessage().startswith(ENDS_WITHOUT_HOOK):
            self.final_message = self.idle_summary
        if self.writes_to_stream:
            self._show(record)

    def _show(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        event = fields.get("event")
        text = record.getMessage()
        if "upcoming" in fields:
            self.display.open(fields["upcoming"])

        if event == LogEvent.WORKFLOW_STARTED:
            self.has_started = True
        elif event == LogEvent.JOB_INFO:
            self.display.start(fields["jobid"], fields["log"])
        elif event == LogEvent.JOB_FINISHED:
            self.display.finish(fields["job_id"])  # Snakemake spells it so for this event alone.
        elif event == LogEvent.JOB_ERROR:
            self._show_failure(record)
        elif fields.get("exception") == "RuleException":
            self.rule_exception = text
        elif text.startswith(WAITS_FOR_JOBS):
            self.display.say("Stopping as soon as the running jobs have ended.")
        elif self._is_worth_showing(record):
            self.display.say(text)

    def _show_failure(self, record: logging.LogRecord) -> None:
        """Report a failed job, unless its own log, which has been shown, gives the reason."""
        fields = vars(record)
        job_log = self.display.fail(fields["jobid"])
        if job_log and job_log.ends_with_checkpoint():
            # A job saves a checkpoint last if it is told to stop, as at a cluster's time limit.
            self.display.say(fields["rule_msg"])  # The cluster's reason.
        elif not job_log or not job_log.names_an_error():
            head = f"Error: {fields['rule_name']} failed."
            if log_files := fields["log"]:
                head += f" See {', '.join(log_files)}."
            lines = [head, fields["rule_msg"], self.rule_exception]
            self.display.say("\n".join(line for line in lines if line))
        self.rule_exception = ""

    def _is_worth_showing(self, record: logging.LogRecord) -> bool:
        """Say whether to show a message that has no handling of its own.

        The workflow's are always shown. So are Snakemake's until the jobs start, and after that
        only its warnings and errors.
        """
        if record.pathname.endswith((".smk", "Snakefile")):
            return True
        if any(words in record.getMessage() for words in REDUNDANT_ENDINGS):
            return False
        return record.levelno >= logging.WARNING or not self.has_started

    def close(self) -> None:
        """Take the line of progress away, and say what is still unsaid."""
        self.display.close()
        if self.rule_exception:  # It was raised outside any job.
            self.display.say(self.rule_exception)
            self.rule_exception = ""
        if self.final_message:
            text = self.final_message()
            self.final_message = None  # Python's logging closes a handler once more as it exits.
            if not self.common_settings.quiet:
                self.display.say(text)
        super().close()
