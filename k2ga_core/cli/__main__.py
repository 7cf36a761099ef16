import sys

from k2ga_core.cli import run

sys.exit(run())
