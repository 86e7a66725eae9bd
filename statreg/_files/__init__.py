"""Files to frames.

Text goes: `source` (bytes) -> `delimited` (the separator) -> `header` (which line has the names) ->
`bulk`, or else `records` (cells) -> `grid` (which rows are data) -> `columns` (numbers, dates,
booleans or text). A spreadsheet joins at `header`.
Formats that store their own types go through `typed` or `r_objects` alone.
"""
