"""The parts of the hardware check. Each has a function `check`, which takes the trial."""
