"""`python -m symbrowser`."""

import sys

from symbrowser.cli.main import main

sys.exit(main())
