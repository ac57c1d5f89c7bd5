"""FILE: prints the seconds that PyArrow takes to read it."""

import sys
import time

from pyarrow import csv

start = time.perf_counter()
table = csv.read_csv(sys.argv[1])
print(time.perf_counter() - start)
