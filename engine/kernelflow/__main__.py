"""`python -m kernelflow`."""

from kernelflow.cli import main

main()
