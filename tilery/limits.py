"""Limits on what tilery accepts, all far above real use. A refusal names the limit that it met."""

MAX_FILE_BYTES = 64 << 20
MAX_NESTING = 100
"""Regions inside regions, types inside types, attributes inside attributes."""
MAX_TILE_ELEMENTS = 1 << 24
MAX_RANK = 24
MAX_WORKING_BYTES = 4 << 30
"""What one block keeps alive at a time: its tiles, its `alloca` memory and the module's globals."""
MAX_GRID_EXTENT = (1 << 24) - 1
