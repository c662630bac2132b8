-- The secret by which players know this league, in hexadecimal. Its one row has the id 1.
CREATE TABLE league_key (
    id BIGINT PRIMARY KEY,
    secret TEXT NOT NULL
);

-- The league's address as a player gave it when they signed up, if that is known.
ALTER TABLE players ADD COLUMN joined_at TEXT;

-- The first player that this one's key was, so that leaving and joining again resets no limit.
ALTER TABLE players ADD COLUMN holder_id BIGINT NOT NULL DEFAULT 0;
UPDATE players SET holder_id = id;
CREATE INDEX players_by_holder ON players (holder_id);
-- Of a deleted player: a hash of their key, for as long as a limit needs it, and when they left.
ALTER TABLE players ADD COLUMN former_key TEXT;
ALTER TABLE players ADD COLUMN left_at BIGINT;
CREATE INDEX former_keys ON players (former_key) WHERE former_key IS NOT NULL;

-- What the standings are sorted by. It falls while a player is away, so it is worked out again at
-- standing_until. That is 0 if it never has been.
ALTER TABLE players ADD COLUMN standing DOUBLE PRECISION NOT NULL DEFAULT -10000;
ALTER TABLE players ADD COLUMN standing_until BIGINT;
UPDATE players SET standing_until = 0 WHERE wins + losses > 0;
CREATE INDEX standings_due ON players (standing_until) WHERE standing_until IS NOT NULL;
DROP INDEX standings;
CREATE INDEX standings ON players (status, standing, id);

-- Why the winner got nothing: 'over_budget', 'banned' or 'newcomers_forfeit'.
ALTER TABLE races ADD COLUMN unrated TEXT;

-- A sample of the short stretches of steering in each stored lap, as hashes.
CREATE TABLE stretches (
    fingerprint TEXT NOT NULL REFERENCES fingerprints (fingerprint) ON DELETE CASCADE,
    hash BIGINT NOT NULL,
    PRIMARY KEY (fingerprint, hash)
);
CREATE INDEX stretches_by_hash ON stretches (hash);

-- The node to which a proxy last sent somebody who waits in the queue or at a code, by a hash of the path.
CREATE TABLE arrivals (
    place TEXT PRIMARY KEY,
    node BIGINT NOT NULL,
    arrived_at BIGINT NOT NULL
);

-- Rows whose new values SQL cannot work out. The league empties these as it opens the database.
CREATE TABLE names_to_upgrade (player_id BIGINT PRIMARY KEY);
INSERT INTO names_to_upgrade SELECT id FROM players WHERE name IS NOT NULL;
CREATE TABLE ghosts_to_upgrade (race_id TEXT PRIMARY KEY);
INSERT INTO ghosts_to_upgrade SELECT race_id FROM times;

-- The track of each week, by the Monday on which the week starts.
CREATE TABLE weeks (
    starts_at BIGINT PRIMARY KEY,
    track TEXT NOT NULL
);

-- Each player's best lap of that track within that week.
CREATE TABLE week_times (
    starts_at BIGINT NOT NULL REFERENCES weeks (starts_at) ON DELETE CASCADE,
    player_id BIGINT NOT NULL REFERENCES players (id),
    track TEXT NOT NULL,
    lap_ms BIGINT NOT NULL,
    set_at BIGINT NOT NULL,
    car TEXT NOT NULL,
    race_id TEXT NOT NULL UNIQUE REFERENCES races (id) ON DELETE CASCADE,
    PRIMARY KEY (starts_at, player_id)
);
CREATE INDEX week_boards ON week_times (starts_at, lap_ms, set_at);

CREATE INDEX newest_races ON entries (ended_at) WHERE seat = 1;
-- A time trial now stays when it is beaten, so its board no longer lists all of a track's.
CREATE INDEX races_by_track ON races (track);
