"""The forms of the annotation app, one module for each subject."""
