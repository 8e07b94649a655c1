"""Services that run methods on stored projects."""
