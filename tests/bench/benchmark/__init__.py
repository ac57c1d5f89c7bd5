"""The trainer and its peers, in turn on the same work. `./bootstrap bench` runs it."""
