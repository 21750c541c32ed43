"""`python -m forkscan` is the `forkscan` command."""

from _forkscan_command import main

main()
