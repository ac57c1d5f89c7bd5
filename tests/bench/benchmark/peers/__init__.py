"""What users of other tools would run. Each module is a program, timed in a process of its own."""
