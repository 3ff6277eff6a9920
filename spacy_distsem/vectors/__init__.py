"""Vector spaces, their file formats and their health."""
