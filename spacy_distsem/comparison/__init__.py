"""How a term's meaning differs between authors, periods or other groups."""
