"""`python -m polyagent`."""

from polyagent.cli import main

if __name__ == "__main__":
    main()
