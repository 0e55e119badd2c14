"""The store's tables. A store at version N has had the first N migrations.

A released migration never changes: add another. OSTEXT is text that may hold undecodable bytes.
"""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE meta (key TEXT PRIMARY KEY, value)",
        # `held` marks contents that a report or an undo needs.
        """CREATE TABLE contents (
            hash TEXT PRIMARY KEY, held INTEGER NOT NULL DEFAULT 0, data BLOB NOT NULL)""",
        # Where the last seen state differs from the git tree. No hash means an absent file.
        """CREATE TABLE overlay (
            path OSTEXT PRIMARY KEY, hash TEXT, mode INTEGER NOT NULL, signature TEXT NOT NULL)""",
        "CREATE INDEX overlay_hash ON overlay (hash)",
        # `edition` rises with whatever calls for a new review. `since` is the last edit before it.
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY, session INTEGER NOT NULL, request OSTEXT, origin TEXT NOT NULL,
            key OSTEXT, selection TEXT, since INTEGER NOT NULL, started_at REAL NOT NULL,
            ends_at REAL, edition INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE edits (
            id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER, path OSTEXT NOT NULL,
            author TEXT NOT NULL, old_hash TEXT, old_mode INTEGER NOT NULL,
            new_hash TEXT, new_mode INTEGER NOT NULL)""",
        "CREATE INDEX edits_turn ON edits (turn)",
        "CREATE INDEX edits_path ON edits (path)",
        "CREATE INDEX edits_old ON edits (old_hash)",
        "CREATE INDEX edits_new ON edits (new_hash)",
        # Digests of what unsaved buffers have held, by which a save is recognised.
        """CREATE TABLE unsaved (
            id INTEGER PRIMARY KEY, editor TEXT NOT NULL, path OSTEXT NOT NULL,
            digest TEXT NOT NULL, since INTEGER NOT NULL)""",
        "CREATE INDEX unsaved_path ON unsaved (path)",
        """CREATE TABLE reports (
            turn INTEGER PRIMARY KEY, edition INTEGER NOT NULL, record TEXT NOT NULL)""",
        # `id` is what users see, and `entry` is the id within the turn's report.
        """CREATE TABLE entries (
            id TEXT PRIMARY KEY, turn INTEGER NOT NULL, entry TEXT NOT NULL,
            kept INTEGER NOT NULL DEFAULT 0, reverted INTEGER NOT NULL DEFAULT 0,
            UNIQUE (turn, entry))""",
        """CREATE TABLE reverts (
            id INTEGER PRIMARY KEY, made_at REAL NOT NULL, ids TEXT NOT NULL, files TEXT NOT NULL,
            undone INTEGER NOT NULL DEFAULT 0)""",
    ),
)
