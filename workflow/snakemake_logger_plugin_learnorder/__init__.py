"""A line of progress in place of Snakemake's output, with the warnings and errors above it.

The workflow speaks to it through these fields of its log records:

- `upcoming`: by number, the kind of each job to come and the runs that it will store;
- `closing`: what to say after a dry run, or if all is up to date, when Snakemake calls no hook;
- `advice`: what to say of a target that no rule makes.

It must not import learnorder: the Snakefile chooses which copy of that is used.
"""

import logging
import os
import sys
from collections.abc import Callable

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from .display import Display

QUIET = "LEARNORDER_DISPLAY", "TQDM_DISABLE", "HF_HUB_DISABLE_PROGRESS_BARS"
WITHOUT_HOOKS = "Nothing to be done", "This was a dry-run"
# The workflow's own last words say these better.
REDUNDANT = "did not complete", "Exiting because", "Shutting down"


class LogHandler(LogHandlerBase):
    has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False
    closing: Callable[[], str]
    advice: Callable[[], str]
    last_words: Callable[[], str]

    def __post_init__(self) -> None:
        self.display, self.has_started, self.fault = Display(sys.stderr), False, ""
        self.closing = self.advice = self.last_words = str
        if self.writes_to_stream:
            os.environ.update(dict.fromkeys(QUIET, "1"))

    @property
    def writes_to_stream(self) -> bool:
        """Any option that says what to print asks for Snakemake's own output."""
        options = ("printshellcmds", "verbose", "debug_dag", "show_failed_logs", "quiet", "dryrun")
        return not any(getattr(self.common_settings, option) for option in options)

    def emit(self, record: logging.LogRecord) -> None:
        fields, text = vars(record), record.getMessage()
        self.closing = fields.get("closing", self.closing)
        self.advice = fields.get("advice", self.advice)
        if text.startswith(WITHOUT_HOOKS):
            self.last_words = self.closing
        elif fields.get("exception") == "MissingRuleException" and self.advice is not str:
            self.last_words = self.advice
            return
        if self.writes_to_stream:
            self.show(record, text)

    def show(self, record: logging.LogRecord, text: str) -> None:
        fields, event = vars(record), getattr(record, "event", None)
        is_ours = record.pathname.endswith((".smk", "Snakefile"))
        matters = record.levelno >= logging.WARNING or not self.has_started
        if "upcoming" in fields:
            self.display.open(fields["upcoming"])
        if event == LogEvent.WORKFLOW_STARTED:
            self.has_started = True
        elif event == LogEvent.JOB_INFO:
            self.display.start(fields["jobid"], fields["log"])
        elif event == LogEvent.JOB_FINISHED:
            self.display.end(fields["job_id"])
        elif event == LogEvent.JOB_ERROR:
            log = self.display.end(fields["jobid"], failed=True)
            if "Stopped by SIGTERM" in log.rstrip().rpartition("\n")[2]:  # It has saved its work.
                self.display.say(fields["rule_msg"])
            elif "Error: " not in log:
                head = f"Error: {fields['rule_name']} failed. See {', '.join(fields['log'])}."
                self.display.say("\n".join(filter(None, [head, fields["rule_msg"], self.fault])))
            self.fault = ""
        elif fields.get("exception") == "RuleException":
            self.fault = text  # The job's own error follows, and may say more.
        elif text.startswith("Will exit after"):
            self.display.say("Stopping as soon as the running jobs have ended.")
        elif is_ours or (matters and not any(words in text for words in REDUNDANT)):
            self.display.say(text)

    def close(self) -> None:
        self.display.close()
        text, self.last_words = self.last_words(), str
        if text and not self.common_settings.quiet:
            self.display.say(text)
        super().close()
