-- One dialect for SQLite and PostgreSQL. Times are microseconds since 1970.

CREATE TABLE players (
    id BIGINT PRIMARY KEY,
    -- 'active', 'banned' or 'deleted'. A deleted player's row stays for their rivals' races, with
    -- no key or name.
    status TEXT NOT NULL,
    public_key TEXT UNIQUE,
    name TEXT,
    folded_name TEXT UNIQUE,
    name_shape TEXT UNIQUE,
    rating DOUBLE PRECISION NOT NULL,
    deviation DOUBLE PRECISION NOT NULL,
    volatility DOUBLE PRECISION NOT NULL,
    rated_at BIGINT NOT NULL,
    wins BIGINT NOT NULL,
    losses BIGINT NOT NULL
);
CREATE INDEX standings ON players (status, rating, id);

-- Ranked races, and the time trials that are on a board.
CREATE TABLE races (
    id TEXT PRIMARY KEY,
    track TEXT NOT NULL,
    rules BIGINT NOT NULL,
    laps BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    winner BIGINT,
    ruling TEXT,
    checksum TEXT NOT NULL,
    frames BIGINT NOT NULL,
    -- JSON: lap times and gaps, so that a page simulates nothing.
    story TEXT NOT NULL,
    ended_at BIGINT NOT NULL,
    struck BIGINT NOT NULL
);

CREATE TABLE replays (
    race_id TEXT PRIMARY KEY REFERENCES races (id) ON DELETE CASCADE,
    bytes BYTEA NOT NULL
);

-- One seat of one race. A time trial has one entry, with no rival.
CREATE TABLE entries (
    race_id TEXT NOT NULL REFERENCES races (id) ON DELETE CASCADE,
    seat BIGINT NOT NULL,
    player_id BIGINT NOT NULL REFERENCES players (id),
    rival_id BIGINT,
    car TEXT NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    deviation DOUBLE PRECISION NOT NULL,
    rating_change DOUBLE PRECISION NOT NULL,
    keeps_replay BIGINT NOT NULL,
    ended_at BIGINT NOT NULL,
    PRIMARY KEY (race_id, seat)
);
CREATE INDEX histories ON entries (player_id, ended_at);
CREATE INDEX kept_replays ON entries (player_id, keeps_replay, ended_at);

-- Each player's best lap of each track.
CREATE TABLE times (
    player_id BIGINT NOT NULL REFERENCES players (id),
    track TEXT NOT NULL,
    rules BIGINT NOT NULL,
    lap_ms BIGINT NOT NULL,
    set_at BIGINT NOT NULL,
    car TEXT NOT NULL,
    race_id TEXT NOT NULL UNIQUE REFERENCES races (id) ON DELETE CASCADE,
    PRIMARY KEY (player_id, track, rules)
);
CREATE INDEX boards ON times (track, rules, lap_ms, set_at);

-- A hash of the states of each lap that has been stored. It outlasts its run, whose ghost may not.
CREATE TABLE fingerprints (
    fingerprint TEXT PRIMARY KEY,
    player_id BIGINT NOT NULL REFERENCES players (id),
    race_id TEXT NOT NULL,
    stored_at BIGINT NOT NULL
);
CREATE INDEX fingerprints_by_player ON fingerprints (player_id, stored_at);

-- Tracks that players have published. A row never changes, but to be marked as removed.
CREATE TABLE tracks (
    hash TEXT PRIMARY KEY,
    author_id BIGINT NOT NULL REFERENCES players (id),
    title TEXT NOT NULL,
    code TEXT NOT NULL,
    length_mm BIGINT NOT NULL,
    -- JSON, so that a page builds no track.
    map TEXT NOT NULL,
    published_at BIGINT NOT NULL,
    removed BIGINT NOT NULL
);
CREATE INDEX newest_tracks ON tracks (removed, published_at);
CREATE INDEX tracks_by_author ON tracks (author_id);

-- Races in progress, on every node. A row that its node has stopped renewing is ignored.
CREATE TABLE live_races (
    race_id TEXT PRIMARY KEY,
    node BIGINT NOT NULL,
    watch_code TEXT NOT NULL,
    track TEXT NOT NULL,
    first_id BIGINT NOT NULL,
    second_id BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    seen_at BIGINT NOT NULL
);
