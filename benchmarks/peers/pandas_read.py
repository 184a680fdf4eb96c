"""Every file through pandas.read_csv, and then into one table."""

import json
import sys
import time

import pandas as pd

paths = json.loads(sys.argv[1])["paths"]

began = time.perf_counter()
# Without `usecols`, pandas refuses the files that have rows longer than their header.
options = {"encoding": "latin-1", "usecols": lambda header: True, "index_col": False}
table = pd.concat([pd.read_csv(path, **options) for path in paths])
seconds = time.perf_counter() - began

goals = pd.to_numeric(table["FTHG"], errors="coerce")
print(json.dumps({"seconds": seconds, "played": int(goals.count()), "goals": int(goals.sum())}))
