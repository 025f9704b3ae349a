"""What the user sees of Snakemake's own errors."""

import logging
from types import SimpleNamespace

import pytest
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_learnorder import QUIET_VARIABLES, LogHandler

OPTIONS = ["printshellcmds", "verbose", "debug_dag", "show_failed_logs", "quiet", "dryrun"]
RULE_EXCEPTION = {"msg": "RuleException: no such name", "exception": "RuleException"}


@pytest.fixture
def shown(monkeypatch, capsys):
    """Give a function that logs these errors, closes the handler and returns its output."""
    for variable in QUIET_VARIABLES:  # The handler sets them, and this restores them afterwards.
        monkeypatch.setenv(variable, "")

    def log(*errors):
        handler = LogHandler(SimpleNamespace(**dict.fromkeys(OPTIONS, False)), None)
        for fields in errors:
            handler.emit(logging.makeLogRecord(fields | {"levelno": logging.ERROR}))
        handler.close()
        return capsys.readouterr().err

    return log


def test_an_exception_outside_any_job_is_shown(shown):
    assert shown(RULE_EXCEPTION) == "RuleException: no such name\n"


def test_a_failed_rule_without_a_log_names_its_exception_once(shown):
    failure = {"event": LogEvent.JOB_ERROR, "jobid": 1, "rule_name": "mine", "rule_msg": None}
    output = shown(RULE_EXCEPTION, failure | {"log": []})
    assert output == "Error: mine failed.\nRuleException: no such name\n"
