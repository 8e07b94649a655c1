"""Edit the sense inventory. Every change to a word is one event that can be undone."""
