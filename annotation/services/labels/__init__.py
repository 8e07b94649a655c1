"""Labels, gold, adjudication and stored suggestions."""
