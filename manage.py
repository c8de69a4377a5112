#!/usr/bin/env python
from dsh_web.cli import main

if __name__ == "__main__":
    main()
