-- The secret by which players know this league, in hexadecimal. Its one row has the id 1.
CREATE TABLE league_key (
    id BIGINT PRIMARY KEY,
    secret TEXT NOT NULL
);

-- The league's address as a player gave it when they signed up, if that is known.
ALTER TABLE players ADD COLUMN joined_at TEXT;
