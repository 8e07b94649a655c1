"""Export a project's data as files, limited to what the requesting member may see."""
