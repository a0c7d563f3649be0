BEGIN TRANSACTION;
CREATE TABLE sessions (
        name TEXT NOT NULL,
        provider TEXT NOT NULL,
        conversation TEXT NOT NULL,
        last_turn_id TEXT NOT NULL,
        used_at REAL NOT NULL,
        PRIMARY KEY (name, provider)
    );
INSERT INTO "sessions" VALUES('notes','demo','{"url": "http://127.0.0.1:35291/c/828ab88a-c7a8-40f1-b30b-b7fefd759d27", "document": 1798215018272.1, "page": "79a758b13a92cc8f5df1a62c14416f90", "temporary": false, "model": null, "files": {}, "marks": [5218093]}','a69ee430e132',1.79821501884420704847e+09);
CREATE TABLE spare_tabs (target_id TEXT PRIMARY KEY, owner TEXT NOT NULL);
CREATE TABLE turns (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        owner TEXT,
        request TEXT,
        provider TEXT NOT NULL,
        session TEXT NOT NULL,
        started_at REAL NOT NULL,
        state TEXT NOT NULL,
        error TEXT,
        sent TEXT NOT NULL,
        place TEXT NOT NULL,
        temporary INTEGER NOT NULL,
        model TEXT,
        model_requested TEXT,
        duration_ms INTEGER NOT NULL,
        stopping INTEGER NOT NULL,
        joined INTEGER NOT NULL,
        holds_tab INTEGER NOT NULL
    );
INSERT INTO "turns" VALUES(1,'a69ee430e132',NULL,NULL,'demo','notes',1.79821501718847131731e+09,'complete',NULL,'yes','{"url": "http://127.0.0.1:35291/c/828ab88a-c7a8-40f1-b30b-b7fefd759d27", "message_id": null, "anchor": {"ids": [], "marks": [5218093], "before": 0, "repeats": false, "opening": [40, 8838018]}, "target_id": "E9806494BFBC822EDD9848529AA5019A", "document": 1798215018272.1, "page": "79a758b13a92cc8f5df1a62c14416f90", "blank": "21accdb763fa3f71876b50e4d647ab3d"}',0,'echo',NULL,1657,0,0,0);
CREATE INDEX sessions_by_use ON sessions (used_at);
CREATE INDEX turns_owned ON turns (number) WHERE owner IS NOT NULL;
CREATE INDEX turns_holding_tabs ON turns (provider) WHERE holds_tab;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',1);
COMMIT;
PRAGMA user_version = 1;
