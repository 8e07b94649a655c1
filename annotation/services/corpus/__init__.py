"""Read access to a project's text and words; splits and external ids."""
