"""`python -m spacy_distsem` is the `distsem` command."""

from spacy_distsem.cli.app import main

if __name__ == "__main__":
    main()
