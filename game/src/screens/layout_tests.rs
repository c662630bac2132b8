//! A tour of every screen, in a small window and with the largest text.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use bevy::prelude::KeyCode::{ArrowLeft, ArrowRight, Digit2, Enter, Escape, F3, KeyT, Space};
use bevy::prelude::*;

use bevy::time::TimeUpdateStrategy;
use slipframe_netcode::league::protocol::RatingChange;
use slipframe_netcode::{PlayerCommand, RankedView, Venue};
use slipframe_rollback::{Conditions, Phase, Replay};
use slipframe_rules::Track;
use slipframe_signaling::Server;

use super::editor::Wanted;
use super::league::sample_answers::{self as league, NAME, RATING};
use super::online_tests::isolated;
use super::windowless::{Game, Home, wait_until};
use crate::editor::{Document, Editor};
use crate::language::Language;
use crate::navigation::Screen;
use crate::session::online::Online;
use crate::session::watch::Watch;
use crate::step::Step;
use crate::storage::Source;
use crate::ui::{Ui, layout_faults};

/// A window's size, and the text's. At 125%, a race still has all its cards.
const VIEWS: [(UVec2, u32); 5] = [
    (uvec2(1024, 600), 100),
    (uvec2(1920, 1080), 200),
    (uvec2(1366, 768), 125),
    (uvec2(1600, 900), 150),
    (uvec2(1280, 720), 100),
];
const CHINESE: &str = "zh-Hans";
const STORED_RACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stored/network-1");

struct Tour {
    /// It is driven in the first, and each screen is looked at in all.
    languages: Vec<&'static str>,
    seen: BTreeSet<String>,
    faults: BTreeSet<String>,
}

#[test]
fn in_every_language_no_screen_has_words_that_are_cut_off_or_covered() {
    // German has the longest words.
    let others = Language::all().map(Language::tag).filter(|tag| !["de", CHINESE].contains(tag));
    isolated(|| Tour::take(["de"].into_iter().chain(others).collect()));
}

#[test]
fn in_chinese_every_screen_fits_too_and_has_no_english() {
    isolated(|| Tour::take(vec![CHINESE]));
}

/// Those in Latin letters that are no name, path or address, and that the Chinese file does not have.
fn english_words<'a>(text: &'a str, names: &str) -> Vec<&'a str> {
    let file = include_str!("../../../assets/languages/zh-Hans.ftl");
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    let values = lines.map(|line| line.split_once(" =").map_or(line, |it| it.1));

    let values = values.flat_map(|it| it.split(['{', '}']).step_by(2));
    let known: BTreeSet<_> = values.chain([names]).flat_map(latin_words).collect();
    latin_words(text).filter(|word| !known.contains(word)).collect()
}

fn latin_words(text: &str) -> impl Iterator<Item = &str> {
    let is_address =
        |run: &&str| run.contains(|it: char| "/_`".contains(it) || it.is_ascii_digit());
    let runs = text.split(|it: char| !it.is_ascii_graphic()).filter(move |run| !is_address(run));
    runs.flat_map(|run| run.split(|it: char| !it.is_ascii_alphabetic())).filter(|it| it.len() > 2)
}

/// What may stand in Latin letters on this screen.
fn names(game: &Game) -> String {
    let tracks =
        Track::built_in_names().filter(|it| !it.contains('-')).map(crate::words::capitalized);
    let languages = Language::all().map(|it| format!("{} {}", it.own_name(), it.tag()));
    let world = game.app.world();
    let room = world.get_resource::<Online>().and_then(|it| it.venue().code().cloned());
    let room = room.or(world.get_resource::<Watch>().map(|it| it.plan.room.clone()));
    let others =
        [NAME, "Wom Maxim Maximilia Bob SLIP FRAME fixed turning cars position"].map(String::from);
    Vec::from_iter(tracks.chain(languages).chain(others).chain(room.map(|it| it.to_string())))
        .join(" ")
}

#[track_caller]
fn wait_for(games: &mut [Game], words: String) {
    wait_until(games, |games| games[0].shows(&words));
}

impl Tour {
    fn take(languages: Vec<&'static str>) {
        let mut tour = Self { languages, seen: default(), faults: default() };
        tour.menus();
        tour.editor();
        tour.races();
        tour.ways_online();
        tour.room();
        tour.league();
        assert!(tour.faults.is_empty(), "\n{}", Vec::from_iter(tour.faults).join("\n"));
        let (_, screens) =
            include_str!("../navigation.rs").split_once("pub enum Screen {").unwrap();
        let screens = screens.split_once('}').unwrap().0.split_whitespace();
        assert_eq!(tour.seen, screens.map(|it| it.replace(',', "")).collect());
    }

    fn home(&self, settings: &str) -> Home {
        Home::with_settings(&format!(
            "language = '{}'\nname = '{NAME}'\nsecond_name = '{NAME}'\n{settings}",
            self.languages[0]
        ))
    }

    /// An offline race stands still meanwhile.
    #[track_caller]
    fn look(&mut self, game: &mut Game) {
        let line = std::panic::Location::caller().line();
        let pace = game.app.world_mut().remove_resource::<TimeUpdateStrategy>().unwrap();
        game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        for (size, text_size) in VIEWS {
            game.resize(size);
            for tag in self.languages.iter().rev() {
                (game.settings().language, game.settings().text_size) =
                    (tag.to_string(), text_size);
                (0..2).for_each(|_| game.app.update());
                let mut faults = layout_faults(game.app.world_mut());
                for text in game.words().iter().filter(|_| *tag == CHINESE) {
                    let english = english_words(text, &names(game));
                    faults.extend(
                        (!english.is_empty()).then(|| format!("{text:?} has English: {english:?}")),
                    );
                }
                self.faults.extend(
                    faults
                        .iter()
                        .map(|it| format!("line {line}, {tag}, {} at {text_size}%: {it}", size.x)),
                );
            }
        }
        game.app.insert_resource(pace);
        self.seen.insert(format!("{:?}", game.get::<State<Screen>>().get()));
    }

    /// Presses a row, and looks at what comes.
    #[track_caller]
    fn open(&mut self, game: &mut Game, row: String) {
        game.choose(&row);
        self.look(game);
    }

    #[track_caller]
    fn peek(&mut self, game: &mut Game, row: String) {
        self.open(game, row);
        game.keys(&[Escape]);
    }

    fn menus(&mut self) {
        let home = self.home("");
        let track = "name = 'WWWWWWWWWWWWWWWW_24'\npoints = [[0, -40], [40, 0], [0, 40], [-40, 0]]";
        std::fs::create_dir(home.path("tracks")).unwrap();
        std::fs::write(home.path("tracks/wide.toml"), track).unwrap();
        let last = "track = 'WWWWWWWWWWWWWWWW_24'\nlaps = 1\nweapons = false";
        std::fs::write(home.path("last-race.toml"), last).unwrap();
        let game = &mut home.open();
        self.look(game);
        for row in [
            tr!("language"),
            tr!("cups"),
            tr!("records"),
            tr!("replays"),
            tr!("split-screen"),
            tr!("time-trial"),
        ] {
            self.peek(game, row);
        }
        self.open(game, tr!("settings"));
        self.peek(game, tr!("aids-and-comfort"));
        self.open(game, tr!("controls"));
        game.keys(&[ArrowLeft]);
        self.look(game);
        game.keys(&[Escape, Escape]);
        self.open(game, tr!("race-a-bot"));
        self.open(game, tr!("track"));

        let home = self.home("camera = 'x'");
        let game = &mut home.open();
        self.look(game);
        self.open(game, tr!("settings"));
    }

    fn editor(&mut self) {
        let home = self.home("");
        let game = &mut home.open();
        self.open(game, tr!("track-editor"));
        self.peek(game, tr!("editor-open"));
        let lap = "0,0\n200,0\n200,200\n0,200\n";
        let document = Document::open(Source::Text(lap.to_owned())).unwrap();
        game.app.insert_resource(Wanted(Some(document)));
        self.look(game);
        let mut editor = game.app.world_mut().resource_mut::<Editor>();
        let mut draft = editor.document.draft().clone();
        draft.width = 1000;
        editor.document.change(draft);
        wait_until(std::slice::from_mut(game), |games| {
            games[0].get::<Editor>().checked.road.is_err()
        });
        self.look(game);
        self.open(game, tr!("editor-leave"));
    }

    fn races(&mut self) {
        let home = self.home("");
        std::fs::write(home.path("last-race.toml"), "track = 'Oval'\nlaps = 1\nweapons = true")
            .unwrap();
        let game = &mut home.open_self_driving();
        self.open(game, tr!("title-lesson"));
        game.keys(&[Enter]);
        self.look(game);
        game.keys(&[Enter; 4]);
        self.look(game);
        game.keys(&[Escape]);

        game.choose(&tr!("time-trial"));
        game.choose(&tr!("setup-start"));
        for words in [tr!("hint-drive"), tr!("hud-finish"), tr!("try-again")] {
            game.play_until_it_shows(&words);
            self.look(game);
        }
        self.open(game, tr!("try-again"));
        game.keys(&[Escape]);
        self.look(game);
        game.choose(&tr!("offline-leave-the-race"));
        game.keys(&[Escape]);

        game.choose(&tr!("race-a-bot"));
        game.go_to(&tr!("play-for"));
        game.keys(&[ArrowRight]);
        self.open(game, tr!("setup-start"));
        game.play_until_it_shows(&tr!("series-next-race"));
        self.look(game);
        game.keys(&[Escape, Escape]);

        game.choose(&tr!("replays"));
        wait_for(std::slice::from_mut(game), "Oval".to_owned());
        self.look(game);
        game.choose("Oval");
        game.keys(&[Space, ArrowRight]);
        self.look(game);
        game.keys(&[ArrowRight; 9]);
        self.look(game);
        game.keys(&[ArrowLeft, KeyT]);
        self.look(game);
        game.keys(&[Escape, Digit2]);
        self.look(game);

        std::fs::write(
            home.path("last-race.toml"),
            "track = 'Oval'\nlaps = 1\nweapons = true\nmode = 'duel'",
        )
        .unwrap();
        let game = &mut home.open();
        game.choose(&tr!("split-screen"));
        self.open(game, tr!("setup-start"));
        game.set_key(KeyCode::KeyW, true);
        for words in [tr!("duel-keep-up"), tr!("duel-get-ready")] {
            game.play_until_it_shows(&words);
            self.look(game);
        }
    }

    fn ways_online(&mut self) {
        let home = self.home("hide_address = true");
        let games = &mut [home.open()];
        self.open(&mut games[0], tr!("race-online"));
        self.peek(&mut games[0], tr!("watch"));
        for (row, words) in [
            (tr!("online-check-my-network"), tr!("network-check-again")),
            (tr!("quick-match"), tr!("no-server-is-set")),
            (tr!("ranked"), tr!("no-server-is-set")),
        ] {
            games[0].choose(&row);
            wait_until(games, |games| {
                games[0].shows(&words) && !games[0].shows(&tr!("network-asking-your-router"))
            });
            self.look(&mut games[0]);
            games[0].keys(&[Escape]);
        }
        games[0].choose(&tr!("invite-a-friend"));
        wait_for(games, tr!("waiting-drive-meanwhile"));
        self.look(&mut games[0]);
        let invitation = games[0].get::<Online>().plan.invitation().unwrap().to_string();
        games[0].keys(&[Escape]);
        self.open(&mut games[0], tr!("join-by-code"));
        games[0].type_text(&invitation);
        games[0].keys(&[Enter]);
        self.look(&mut games[0]);
    }

    fn room(&mut self) {
        let homes = [(); 3].map(|()| self.home(""));
        let games = &mut homes.each_ref().map(Home::open);
        games.iter_mut().for_each(|game| game.choose(&tr!("race-online")));
        games[0].choose(&tr!("online-host-on-this-network"));
        wait_until(games, |games| games[1].shows(&tr!("nearby-choose")));
        games[..2].iter_mut().for_each(|game| self.look(game));
        let code = games[0].get::<Online>().venue().code().unwrap().to_string();
        games[1].choose(&tr!("nearby-join", name = crate::words::name(NAME)));
        let port = games[0].get::<Online>().plan.lan_server().unwrap().port;
        games[2].settings().server = format!("127.0.0.1:{port}");
        games[2].choose(&tr!("watch"));
        games[2].type_text(&code);
        games[2].keys(&[Enter]);
        wait_until(games, |games| games[..2].iter_mut().all(|it| it.shows(&tr!("lobby-say"))));
        games.iter_mut().for_each(|game| self.look(game));

        games[..2].iter_mut().for_each(|game| game.choose(&tr!("lobby-ready")));
        wait_until(games, |games| games[2].shows(&tr!("watch-live")));
        games[0].keys(&[F3]);
        games.iter_mut().for_each(|game| self.look(game));
        games[0].keys(&[F3]);
        self.rejoin(&homes[1]);
        for loss_percent in [100.0, 0.0] {
            let mut conditions = Conditions::default();
            conditions.loss_percent = loss_percent;
            games[1]
                .app
                .world_mut()
                .resource_mut::<Online>()
                .send(PlayerCommand::SetConditions(conditions));
            wait_until(games, |games| {
                games[0].get::<Online>().outage().is_some() == (loss_percent > 0.0)
            });
            self.look(&mut games[0]);
        }
        games[1].keys(&[Escape]);
        self.look(&mut games[1]);
        games[1].choose(&tr!("room-give-up"));
        wait_until(games, |games| {
            games.iter_mut().all(|it| it.shows(&tr!("results-watch-the-replay")))
        });
        games.iter_mut().for_each(|game| self.look(game));

        games[1].choose(&tr!("leave-the-room"));
        wait_for(games, tr!("room-wait-for-a-rival"));
        let mut online = games[0].app.world_mut().resource_mut::<Online>();
        let (summary, path) =
            (online.summary.as_mut().unwrap(), Path::new(STORED_RACE).join("v1.slip"));
        summary.result.replay = Replay::load(&path).unwrap();
        (summary.result.replay_path, summary.has_incidents) = (Some(path), true);
        self.open(&mut games[0], tr!("incidents-what-happened"));
    }

    /// With a copy of the journal of a race that is under way.
    fn rejoin(&mut self, racing: &Home) {
        let home = self.home("");
        std::fs::create_dir(home.path("journals")).unwrap();
        for file in std::fs::read_dir(racing.path("journals")).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), home.path("journals").join(file.file_name())).unwrap();
        }
        let game = &mut home.open();
        super::rejoin::offer_any(&mut game.app);
        self.look(game);
    }

    fn league(&mut self) {
        let (_server, home) = (
            Server::start(([127, 0, 0, 1], 4000).into()).unwrap(),
            self.home("server = '127.0.0.1:4000'"),
        );
        std::fs::write(home.path("player.key"), "no key").unwrap();
        let games = &mut [home.open()];
        games[0].choose(&tr!("race-online"));
        self.open(&mut games[0], tr!("ranked"));
        games[0].choose(&tr!("account-start-with-new-key"));
        wait_until(games, |games| !league::is_asking(games[0].app.world()));
        self.look(&mut games[0]);
        league::changed_key(games[0].app.world_mut());
        self.look(&mut games[0]);
        league::profile(games[0].app.world_mut(), false);
        self.look(&mut games[0]);
        let pages: [(_, fn(&mut World), _); 3] = [
            (tr!("lap-boards"), league::board_of_the_week, None),
            (tr!("players-tracks"), league::published_tracks, Some(NAME.to_owned())),
            (tr!("account"), |_| {}, Some(tr!("account-leave-the-league"))),
        ];
        for (row, answer, further) in pages {
            wait_until(games, |games| !league::is_asking(games[0].app.world()));
            let game = &mut games[0];
            league::profile(game.app.world_mut(), true);
            self.look(game);
            game.choose(&row);
            answer(game.app.world_mut());
            self.look(game);
            further.into_iter().for_each(|row| self.peek(game, row));
            game.keys(&[Escape]);
        }
        self.ranked_race(league::league(games[0].app.world()));
    }

    /// A friendly race, which the screen is told is a ranked one.
    fn ranked_race(&mut self, league: slipframe_netcode::league::League) {
        let homes = [(); 2].map(|()| self.home("server = '127.0.0.1:4000'"));
        let games = &mut homes.each_ref().map(Home::open);
        for game in games.iter_mut() {
            [tr!("race-online"), tr!("quick-match")].iter().for_each(|row| game.choose(row));
        }
        wait_until(games, |games| games.iter_mut().all(|it| it.shows(&tr!("lobby-say"))));
        games.iter_mut().for_each(|game| game.choose(&tr!("lobby-ready")));
        wait_until(games, |games| games[0].get::<Online>().snapshot.player.phase == Phase::Playing);
        let as_ranked = move |mut online: ResMut<Online>, mut ui: ResMut<Ui>| {
            let (watch_code, budget_spent) = ("W8888888".to_owned(), Duration::from_secs(60));
            online.plan.player.venue = Venue::Ranked { league: league.clone(), code: None };
            online.snapshot.player.ranked =
                Some(RankedView { watch_code, ratings: [RATING; 2], budget_spent });
            online.snapshot.player.rating =
                Some(RatingChange { rating: RATING, change: -128, unrated: None });
            let (ranked, race) = (&online.snapshot.player.ranked, &online.snapshot.race);
            ui.show(super::league::in_race::introduction(
                ranked.as_ref().unwrap(),
                race.as_ref().unwrap(),
            ));
        };
        games[0].app.add_systems(Update, as_ranked.after(Step::Session).before(Step::Scene));
        self.look(&mut games[0]);
        games[0].keys(&[Escape]);
        self.look(&mut games[0]);
        games[0].choose(&tr!("room-give-up"));
        wait_for(games, tr!("won-by-forfeit"));
        self.look(&mut games[0]);
        wait_for(games, tr!("room-race-again"));
        self.look(&mut games[0]);
    }
}
