"""Number formats for Chinese, for which Django defines no thousands separator."""

THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
