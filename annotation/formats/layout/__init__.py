"""Remove the traces of page layout from text: line wrapping, hyphenation and glyph variants."""
