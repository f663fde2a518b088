"""Launch Cliffwalk: `python main.py levels/cliff.txt`."""

import sys

from simulator.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
