"""Classes found without labels."""
