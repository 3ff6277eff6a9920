"""Spreadsheets and concordance exports, read and written as users keep them."""
