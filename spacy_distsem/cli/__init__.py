"""The `distsem` command."""
