"""`python -m slt`."""

from slt.cli.main import main

main()
