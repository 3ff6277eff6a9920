"""Classes learned from coded rows."""
