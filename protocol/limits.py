"""The protocol's fixed names and numbers. Times are in seconds."""

SUBPROTOCOL = "maidlink.v1"

MAX_MESSAGE_BYTES = 4 * 1024 * 1024
MAX_ENTRIES = 20_000
MAX_MAIDS = 20_000
MAX_ITEMS = 512
MAX_TASKS = 1024
MAX_TOOLS = 128
MAX_VALUE_LENGTH = 16_384
MAX_COMMANDS = 256
MAX_DEPTH = 32
MAX_WORD_LENGTH = 256  # A run, a feature, a player's name, and the ids, kind and name in an event.
MAX_ALIASES = 8
MAX_EARLIER = 16

MAX_KEPT_EVENTS = 4096
MAX_EARLIER_RUNS = 300  # On one connection.
MAX_EVENT_NUMBER = 2**63 - 1
MAX_EVENT_DATA_BYTES = 16 * 1024  # As msgpack.
MAX_GATHERED_COUNT = 2**31 - 1  # Of one item in one event.
GATHERED_ITEMS_AN_EVENT = 48  # So many of the longest ids still fit its data.
GATHERED_EVENTS_AT_ONCE = 256
MAX_SPEECH_LENGTH = 500  # In code points.
REPLY_WITHIN = 60.0
# Shares of full health: `hurt` is sent at or below the first, and not again until she was above the second.
HURT_AT = 0.35
RECOVERED_ABOVE = 0.5
# `backpack_full` is not sent again until she has had a free slot for this long.
ROOM_FOR = 60.0

HEARTBEAT_AFTER = 1.0
MAX_LAG = 3.0
DEAD_AFTER = 10.0
CHUNK_DUE_WITHIN = 10.0
RESYNC_SPACING = 1.0
REDIAL_AFTER_REPLACED = 30.0
# The mod's clock is taken to run at least this fast against the daemon's.
SLOWEST_CLOCK = 0.999

CLOSE_GOING_AWAY = 1001
CLOSE_BAD_FRAME = 1008
CLOSE_TOO_BIG = 1009
CLOSE_REPLACED = 4001
MAX_CLOSE_REASON_BYTES = 123
