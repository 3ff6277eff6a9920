"""spaCy components. Every pipeline imports `factories`, so it must stay light."""
