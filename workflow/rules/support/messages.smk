# What the user is told before and after the jobs.

import re

from learnorder.studies import status

STARTED = time.time()

if workflow.is_main_process:
    logger.info(OWN.banner() if OWN else status.banner(DATA, EXPERIMENTS))
    # Snakemake does not know its targets yet. Only the active scale's files can be checked.
    for target in filter(None, sys.argv[1:]):
        other = re.match(r"results/(demo|cpu|gpu|paper)/", os.path.relpath(target))
        if other and other[1] != SETTINGS.scale:
            sys.exit(f"Error: {target} needs --config scale={other[1]}.")


onsuccess:
    if asks_for_own():
        logger.info(f"The results are in {OWN_FOLDER}/. Open its HTML page first.")


onerror:
    for message in status.failures(since=STARTED):
        logger.error(message)
