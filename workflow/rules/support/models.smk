# A download of format 1 may lack the preprocessor's file, which a compute node cannot fetch.

from learnorder.planning.models import is_as_in_format_1


def whole_model(wildcards):
    record = Path(f"results/downloads/models/{wildcards.model}.json")
    if workflow.is_main_process and record.exists() and not files.is_damaged(record):
        if "preprocessor" not in files.read_json(record) and not is_as_in_format_1(wildcards.model):
            pretend(record, exists=False)
    return []
