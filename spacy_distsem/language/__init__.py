"""What differs between languages: tokens, case, lemmas, inflection and function words."""
