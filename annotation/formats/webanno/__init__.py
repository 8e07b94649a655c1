"""WebAnno TSV 3, the exchange format of WebAnno and INCEpTION."""
