"""HTTP API for methods, evaluation runs and disambiguation."""
