"""HTML views: parse input, call a service or a query, render."""
