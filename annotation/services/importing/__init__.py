"""Import files into a project. Every row is read and validated before any is stored."""
