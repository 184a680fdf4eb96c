"""Shin's margin removal, a book at a time, with penaltyblog."""

import json
import sys
import time

import numpy as np
import penaltyblog as pb

settings = json.loads(sys.argv[1])
books = np.load(settings["books"]).tolist()

began = time.perf_counter()
fair = [pb.implied.calculate_implied(book, method="shin").probabilities for book in books]
seconds = time.perf_counter() - began

np.save(settings["answer"], fair)
print(json.dumps({"seconds": seconds}))
