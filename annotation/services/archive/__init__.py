"""Write and read a whole project as one zip file, to move it between servers."""
