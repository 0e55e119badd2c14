"""The store's tables. A store at version N has had the first N migrations.

A released migration never changes: add another. OSTEXT is text that may hold undecodable bytes.
Retention keeps a content for as long as its hash stands, in hexadecimal, in any other table.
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
        # `gaps` has the folders that its snapshots did not have in full.
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER NOT NULL, request OSTEXT,
            origin TEXT NOT NULL,
            assistant OSTEXT, chat OSTEXT, key OSTEXT, selection TEXT, tree TEXT,
            since INTEGER NOT NULL, started_at REAL NOT NULL, ends_at REAL,
            is_stopped INTEGER NOT NULL DEFAULT 0, is_pending INTEGER NOT NULL DEFAULT 0,
            plan OSTEXT, approved_plan OSTEXT, reply OSTEXT,
            has_had_feedback INTEGER NOT NULL DEFAULT 0, edition INTEGER NOT NULL DEFAULT 0,
            gaps TEXT)""",
        "CREATE INDEX turns_end ON turns (ends_at)",
        # Turns that retention dropped. They still count in the numbers of the later ones.
        "CREATE TABLE dropped (turn INTEGER PRIMARY KEY, session INTEGER NOT NULL)",
        # The files that assistants' tools name. An empty path is a shell command.
        """CREATE TABLE claims (
            turn INTEGER NOT NULL, path OSTEXT NOT NULL, in_buffer INTEGER NOT NULL,
            opened_at REAL NOT NULL, ends_at REAL NOT NULL)""",
        # The user's commits that have yet to archive the findings of turns up to `last_turn`.
        "CREATE TABLE commits (old TEXT, new TEXT NOT NULL, last_turn INTEGER NOT NULL)",
        """CREATE TABLE edits (
            id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER, made_at REAL NOT NULL,
            path OSTEXT NOT NULL, author TEXT NOT NULL, via TEXT NOT NULL,
            old_hash TEXT, old_mode INTEGER NOT NULL, new_hash TEXT, new_mode INTEGER NOT NULL)""",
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
        # `asked_in` is a later turn whose request asks for the change.
        """CREATE TABLE entries (
            id TEXT PRIMARY KEY, turn INTEGER NOT NULL, entry TEXT NOT NULL,
            kept INTEGER NOT NULL DEFAULT 0, reverted_at REAL, asked_in INTEGER,
            committed INTEGER NOT NULL DEFAULT 0, rewound INTEGER NOT NULL DEFAULT 0,
            UNIQUE (turn, entry))""",
        """CREATE TABLE reverts (
            id INTEGER PRIMARY KEY AUTOINCREMENT, made_at REAL NOT NULL, ids TEXT NOT NULL,
            files TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0)""",
        # The checks' commands that the user has approved, for the turns from `first_turn` on.
        "CREATE TABLE approvals (command OSTEXT PRIMARY KEY, first_turn INTEGER NOT NULL)",
        # The turns that the checks' runner has taken up. One that ends again is due again.
        "CREATE TABLE checked (turn INTEGER PRIMARY KEY, ended_at REAL NOT NULL)",
        # `moment` is a digest of the files that it ran on.
        """CREATE TABLE check_runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, command OSTEXT NOT NULL, moment TEXT,
            is_from_copy INTEGER NOT NULL, record TEXT NOT NULL)""",
        """CREATE TABLE check_results (
            turn INTEGER NOT NULL, name OSTEXT NOT NULL, command OSTEXT NOT NULL,
            state TEXT NOT NULL, note OSTEXT NOT NULL, run INTEGER, old_tally INTEGER NOT NULL,
            failures TEXT NOT NULL, UNIQUE (turn, name))""",
    ),
    (
        # A change that is made while no tool runs, by an assistant that reports its tools, may be
        # someone else's. So may the entries that rest on it.
        "ALTER TABLE turns ADD COLUMN reports_tools INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE edits ADD COLUMN is_outside_tools INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE entries ADD COLUMN is_unsure INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX turns_chat ON turns (assistant, chat)",
    ),
    (
        # Each keep or reopening that has not been undone. `turn` is the last that it concerns.
        """CREATE TABLE keeps (
            id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL, made_at REAL NOT NULL,
            ids TEXT NOT NULL, kept INTEGER NOT NULL)""",
    ),
    (
        # A model's review of one edition of a turn. `is_news` holds until the user has been told.
        """CREATE TABLE reviews (
            turn INTEGER PRIMARY KEY, edition INTEGER NOT NULL, state TEXT NOT NULL,
            reviewer OSTEXT NOT NULL, note OSTEXT NOT NULL, remedy TEXT NOT NULL,
            expires_at REAL NOT NULL, is_news INTEGER NOT NULL)""",
        # `question` is a digest. `turn` is 0 for a comparison with a git revision.
        """CREATE TABLE answers (
            turn INTEGER NOT NULL, question TEXT NOT NULL, made_at REAL NOT NULL,
            text TEXT NOT NULL, PRIMARY KEY (turn, question))""",
    ),
)
