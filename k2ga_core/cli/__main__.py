import sys

from k2ga_core.cli import main

sys.exit(main())
