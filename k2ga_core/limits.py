"""The largest inputs that K2GA takes. Past one, it refuses at once and says which."""

FILE_BYTES = 2 * 1024**3  # once unpacked
ROWS = 20_000_000
COLUMNS = 5_000
CELLS = 500_000_000
STATES = 250
TABLE_CELLS = 10_000_000  # in one column's probability table
PARENTS = 23  # 24 two-state columns already pass TABLE_CELLS
