"""Which time lies a season before another, where some rows of a series are absent.

`steps` says which series are too uneven to count rows. For those, `grids` finds a regular grid,
without the days off of `working_weeks`, unless `codes` shows that the gaps are by design. Then
`calendar_lags` says how many places of the grid make a season. All of them read an evaluation
`steps`, which has a group for each series, a row for each time, and the STEP_COLUMNS.
"""
