//! The player's settings, and the file that holds them.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use slipframe_rollback::host::ForwardedAddress;
use slipframe_rollback::{InputDelay, PathChoice, PeerSettings, Recording, ServerAddress};
use slipframe_rollback::{MAX_NAME_LETTERS, first_letters};
use slipframe_rules::{Aids, CarChoice, CarModel};

use super::bindings::{Action, Bindings, button_named};
use super::files::{check_version, not_saved, parse_table, read_lossy_text, read_table};
use super::folders::Folders;
use super::{garage, toml_update, usable_lines};
use crate::language::{Language, Message};
use crate::words;

const VERSION: u32 = 1;
pub const MAX_SERVER_CHARACTERS: usize = 200;
pub const MAX_DEAD_ZONE: u32 = 50;
pub const TEXT_SIZES: [u32; 5] = [100, 125, 150, 175, 200];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraMode {
    /// North is up.
    #[default]
    Fixed,
    Turning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Graphics {
    /// The race is drawn with fewer pixels than the window has.
    Low,
    Medium,
    /// Edges are smoothed, if there is a graphics card.
    #[default]
    High,
}

// A key that we do not know is a slip of the pen or a later release's: either way, saving would
// lose it, so the file counts as broken.
#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: u32,
    /// A tag such as `de`. Empty for the system's.
    pub language: String,
    /// Percent.
    pub text_size: u32,
    pub name: String,
    /// Empty for none.
    pub server: String,
    /// The home's public address, if a port has been forwarded by hand.
    pub forwarded_address: String,
    #[serde(serialize_with = "write_delay", deserialize_with = "read_delay")]
    pub input_delay: InputDelay,
    /// Drive on through an outage.
    #[serde(rename = "outage")]
    #[serde(serialize_with = "write_outage", deserialize_with = "read_outage")]
    pub play_apart: bool,
    /// Quick match passes over anyone with a longer round trip.
    pub max_ping_ms: u32,
    /// Race and watch through the server only.
    pub hide_address: bool,
    /// Percent.
    pub volume: u32,
    pub fullscreen: bool,

    pub graphics: Graphics,
    /// Percent of `volume`.
    pub music: u32,

    pub camera: CameraMode,
    #[serde(with = "garage")]
    pub car: CarChoice,
    /// On the right of a split screen.
    pub second_name: String,
    #[serde(with = "garage")]
    pub second_car: CarChoice,
    /// Percent of a stick's travel.
    pub dead_zone: u32,
    pub rumble: bool,
    /// A car that is not solid blinks, flames flicker and crashes throw sparks.
    pub flashes: bool,
    pub aids: Aids,
    pub second_aids: Aids,
    #[serde(default = "Bindings::none")]
    pub left_keys: Bindings<KeyCode>,
    #[serde(default = "Bindings::none")]
    pub right_keys: Bindings<KeyCode>,
    pub gamepad: Bindings<GamepadButton>,
    /// On a split screen it goes with the left keys.
    pub mouse: Bindings<MouseButton>,
}

impl Default for Settings {
    fn default() -> Self {
        use GamepadButton as Pad;
        use KeyCode::*;
        Self {
            version: VERSION,
            language: String::new(),
            text_size: 100,
            name: tr!("name-player"),
            server: String::new(),
            forwarded_address: String::new(),
            input_delay: InputDelay::Auto,
            play_apart: true,
            max_ping_ms: 700,
            hide_address: false,
            volume: 70,
            fullscreen: false,
            graphics: Graphics::High,
            music: 60,
            camera: CameraMode::Fixed,
            car: CarChoice::default(),
            second_name: tr!("name-second-player"),
            second_car: CarChoice::new(CarModel::Coupe, 1),
            dead_zone: 12,
            rumble: true,
            flashes: true,
            aids: Aids::default(),
            second_aids: Aids::default(),
            // No Shift key: five taps on one open Windows' Sticky Keys.
            left_keys: Bindings::new([KeyW, KeyS, KeyA, KeyD, Space, KeyQ, KeyE, KeyR]),
            right_keys: Bindings::new([
                ArrowUp, ArrowDown, ArrowLeft, ArrowRight, Period, Slash, Comma, Backspace,
            ]),
            gamepad: Bindings::new([
                Pad::RightTrigger2,
                Pad::LeftTrigger2,
                Pad::DPadLeft,
                Pad::DPadRight,
                Pad::West,
                Pad::South,
                Pad::RightTrigger,
                Pad::North,
            ]),
            mouse: Bindings::none(),
        }
    }
}

impl Settings {
    fn read(path: &Path) -> Result<Self, Message> {
        Self::of_table(read_table(path)?)
    }

    /// What a broken file still says. Its fault may be in the very line that hides the address.
    fn read_around_faults(path: &Path) -> Self {
        let text = read_lossy_text(path).unwrap_or_default().text;
        let table = usable_lines::table_of(&text, |table| Self::of_table(table).is_ok());
        Self { hide_address: true, ..Self::of_table(table).expect("only usable lines are in it") }
    }

    fn of_table(mut table: toml::Table) -> Result<Self, Message> {
        check_version(&table, VERSION)?;
        check_words(&mut table)?;
        let mut settings: Self = parse_table(table)?;
        for (key, percent, [least, most]) in [
            ("volume", settings.volume, [0, 100]),
            ("music", settings.music, [0, 100]),
            ("dead_zone", settings.dead_zone, [0, MAX_DEAD_ZONE]),
            ("text_size", settings.text_size, [100, 200]),
        ] {
            if !(least..=most).contains(&percent) {
                return Err(message!("settings-out-of-range", key, least, most));
            }
        }
        if !settings.language.trim().is_empty() && settings.chosen_language().is_none() {
            let tags = Vec::from_iter(Language::all().map(Language::tag)).join(", ");
            return Err(message!("settings-unknown-language", tags));
        }
        for (key, name) in [("name", &settings.name), ("second_name", &settings.second_name)] {
            if first_letters(name, MAX_NAME_LETTERS) != name {
                return Err(message!("settings-long-name", key, most = MAX_NAME_LETTERS));
            }
        }

        let mut defaults = Self::default();
        // A file for the first release may have another use for a boost key, and count on Shift.
        for (keys, shift) in [
            (&mut defaults.left_keys, KeyCode::ShiftLeft),
            (&mut defaults.right_keys, KeyCode::ShiftRight),
        ] {
            if keys.get(Action::Boost).is_some_and(|key| settings.drives_with(key)) {
                keys.bind(Action::Boost, shift);
            }
        }
        settings.left_keys.fill_from(defaults.left_keys);
        settings.right_keys.fill_from(defaults.right_keys);
        settings.gamepad.fill_from(defaults.gamepad);
        Ok(settings)
    }

    pub fn chosen_language(&self) -> Option<Language> {
        let tag = Some(self.language.trim()).filter(|tag| !tag.is_empty())?;
        Language::all().find(|it| it.tag() == tag).or_else(|| Language::nearest_to([tag]))
    }

    pub fn language(&self) -> Language {
        self.chosen_language().unwrap_or_else(Language::of_system)
    }

    pub fn player_name(&self) -> String {
        match self.name.trim() {
            "" => Self::default().name,
            name => name.to_owned(),
        }
    }

    pub fn second_player_name(&self) -> String {
        match self.second_name.trim() {
            "" => Self::default().second_name,
            name => name.to_owned(),
        }
    }

    /// Restarts a time trial, or skips a step of the lesson.
    pub fn restart_key(&self) -> KeyCode {
        if self.drives_with(KeyCode::Enter) { KeyCode::F5 } else { KeyCode::Enter }
    }

    pub fn drives_with(&self, key: KeyCode) -> bool {
        [&self.left_keys, &self.right_keys].iter().any(|keys| keys.action_of(key).is_some())
    }

    /// Whether the player has named one. If not, this machine is tried.
    pub fn has_server(&self) -> bool {
        !self.server.trim().is_empty()
    }

    pub fn server_address(&self) -> Result<ServerAddress, Message> {
        let server = if self.has_server() { &self.server } else { "localhost" };
        server.parse()
    }

    pub fn forwarded(&self) -> Result<Option<ForwardedAddress>, Message> {
        Some(self.forwarded_address.trim()).filter(|it| !it.is_empty()).map(str::parse).transpose()
    }

    pub fn path(&self) -> PathChoice {
        if self.hide_address { PathChoice::Server } else { PathChoice::Auto }
    }

    pub fn for_peer(&self, folders: &Folders) -> PeerSettings {
        let mut peer = PeerSettings::default();
        peer.name = self.player_name();
        peer.token = Some(folders.token());
        (peer.input_delay, peer.play_apart) = (self.input_delay, self.play_apart);
        (peer.path, peer.keep_room) = (self.path(), true);
        peer.recording = Recording::Folder(folders.replays());
        peer.rejoin_folder = Some(folders.journals());
        peer
    }
}

/// Puts each choice in small letters. The parser could name a wrong word only in English.
fn check_words(table: &mut toml::Table) -> Result<(), Message> {
    for (key, value) in table {
        let choices: &[&str] = match key.as_str() {
            "camera" => &["fixed", "turning"],
            "graphics" => &["low", "medium", "high"],
            "outage" => &["drive", "wait"],
            _ => &[],
        };
        let mut names = value.as_table().into_iter().flatten().filter_map(|(_, it)| it.as_str());
        let checked = match key.as_str() {
            "car" | "second_car" => value.as_str().map(garage::parse).transpose().map(drop),
            "left_keys" | "right_keys" => {
                names.try_for_each(|it| button_named::<KeyCode>(it).map(drop))
            }
            "gamepad" => names.try_for_each(|it| button_named::<GamepadButton>(it).map(drop)),
            "mouse" => names.try_for_each(|it| button_named::<MouseButton>(it).map(drop)),
            _ => Ok(()),
        };
        checked.map_err(|cause| words::about(format_args!("`{key}`"), cause))?;
        if let (toml::Value::String(word), [_, ..]) = (value, choices) {
            word.make_ascii_lowercase();
            if !choices.contains(&word.as_str()) {
                return Err(message!(
                    "settings-not-a-choice",
                    key,
                    choices = format!("{choices:?}")
                ));
            }
        }
    }
    Ok(())
}

fn write_delay<S: Serializer>(delay: &InputDelay, serializer: S) -> Result<S::Ok, S::Error> {
    match delay {
        InputDelay::Auto => serializer.serialize_str("auto"),
        InputDelay::Frames(frames) => serializer.serialize_u8(*frames),
    }
}

fn read_delay<'de, D: Deserializer<'de>>(deserializer: D) -> Result<InputDelay, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
    text.parse().map_err(D::Error::custom)
}

fn write_outage<S: Serializer>(play_apart: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if *play_apart { "drive" } else { "wait" })
}

fn read_outage<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(String::deserialize(deserializer)? == "drive")
}

#[derive(Resource)]
pub struct SettingsFile {
    path: PathBuf,
    saved: Settings,
    /// What was last saved, or could not be.
    tried: Settings,
    /// Why the file could not be read. While this is set, the file is left as it is.
    pub problem: Option<Message>,
    pub read_only: bool,
}

impl SettingsFile {
    pub fn open(folders: &Folders) -> (Self, Settings) {
        let path = folders.settings();
        let (settings, problem) = match Settings::read(&path) {
            Ok(settings) => (settings, None),
            Err(cause) => {
                let problem = message!("settings-broken", path, cause);
                warn!("{problem}");
                (Settings::read_around_faults(&path), Some(problem))
            }
        };
        debug!("{settings:?}");
        // A Shift key may be only implied by the file's other keys, so the next save writes it.
        let mut saved = settings.clone();
        saved.left_keys.release(KeyCode::ShiftLeft, None);
        saved.right_keys.release(KeyCode::ShiftRight, None);
        (Self { path, saved, tried: settings.clone(), problem, read_only: false }, settings)
    }

    pub fn save_changes(&mut self, settings: &Settings) -> Result<(), Message> {
        if self.problem.is_none() && !self.read_only && self.tried != *settings {
            // Set first, so that a full disk is reported once a change and not once a frame.
            self.tried = settings.clone();
            toml_update::update(&self.path, &self.saved, settings)?;
            self.saved = settings.clone();
            debug!("settings saved");
        }
        Ok(())
    }

    /// Saves `settings` in place of a broken file, and returns where that went if it is still there.
    pub fn set_aside(&mut self, settings: &Settings) -> Result<Option<PathBuf>, Message> {
        let text = toml::to_string(settings).expect("settings can be written");
        let kept = slipframe_tracks::replace_keeping_old(&self.path, text.as_bytes(), "broken")
            .map_err(|cause| not_saved(&self.path, cause))?;
        (self.problem, self.saved, self.tried) = (None, settings.clone(), settings.clone());
        Ok(kept)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(text: &str) -> (tempfile::TempDir, SettingsFile, Settings) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("settings.toml"), text).unwrap();
        let (file, settings) = SettingsFile::open(&Folders::within(folder.path()));
        (folder, file, settings)
    }

    #[test]
    fn every_setting_comes_back_as_it_was_saved() {
        let (folder, mut file, mut settings) = open("");
        settings.name = "Zoë \"Z\"".to_owned();
        settings.server = "wss://example.org".to_owned();
        (settings.input_delay, settings.play_apart) = (InputDelay::Frames(3), false);
        (settings.volume, settings.fullscreen, settings.max_ping_ms) = (5, true, 60);
        (settings.dead_zone, settings.rumble, settings.graphics) = (30, false, Graphics::Low);
        settings.right_keys.bind(Action::Fire, KeyCode::Numpad0);
        settings.gamepad.bind(Action::Boost, GamepadButton::West);
        file.save_changes(&settings).unwrap();
        assert_eq!(SettingsFile::open(&Folders::within(folder.path())).1, settings);
    }

    #[test]
    fn a_file_typed_by_hand_reads_like_a_clean_one() {
        let typed = "\u{feff}# mine\r\n\r\nVolume = 20\r\nINPUT_DELAY = 'Auto'\r\n[Left_Keys]\r\nBoost = 'q'\r\nfire = 'KEYF'\r\n";
        let clean = "volume = 20\n[left_keys]\nboost = \"KeyQ\"\nfire = \"KeyF\"\n";
        let (_folder, file, settings) = open(typed);
        assert_eq!(file.problem, None);
        assert_eq!(settings, open(clean).2);
        assert_eq!(settings.left_keys.get(Action::Boost), Some(KeyCode::KeyQ));
        assert_eq!(settings.left_keys.get(Action::Accelerate), Some(KeyCode::KeyW));
    }

    #[test]
    fn boost_is_on_no_shift_key_unless_the_players_own_keys_call_for_it() {
        use KeyCode::*;
        for (typed, boosts) in [
            ("", [KeyQ, Slash]),
            (
                "left_keys.boost = 'ShiftLeft'\nright_keys.boost = 'ShiftRight'",
                [ShiftLeft, ShiftRight],
            ),
            ("left_keys.fire = 'Q'", [ShiftLeft, Slash]),
            ("right_keys = { fire = 'Q', respawn = 'Slash' }", [ShiftLeft, ShiftRight]),
        ] {
            let Settings { left_keys, right_keys, .. } = open(typed).2;
            assert_eq!([left_keys, right_keys].map(|it| it.get(Action::Boost)), boosts.map(Some));
        }
    }

    #[test]
    fn an_implied_shift_outlasts_the_binding_that_implied_it() {
        let (folder, mut file, mut settings) = open("left_keys.fire = 'Q'");
        settings.left_keys.bind(Action::Fire, KeyCode::KeyF);
        file.save_changes(&settings).unwrap();
        assert_eq!(SettingsFile::open(&Folders::within(folder.path())).1, settings);
    }

    #[test]
    fn saving_keeps_what_was_typed() {
        let typed = "\u{feff}# mine\nVolume = 20 # quiet\n# hotel\noutage = 'wait' # wifi\ngamepad = { fire = 'East' }\n\n\
                     # left hand\n[Left_Keys]\nBoost = 'q' # near W\n";
        let (folder, mut file, mut settings) = open(typed);
        (settings.volume, settings.fullscreen, settings.play_apart) = (25, true, true);
        settings.left_keys.bind(Action::Boost, KeyCode::KeyW);
        settings.right_keys.bind(Action::Fire, KeyCode::Numpad0);
        settings.gamepad.bind(Action::Boost, GamepadButton::East);
        file.save_changes(&settings).unwrap();
        let saved = std::fs::read_to_string(&file.path).unwrap();
        for kept in [
            "# mine\nVolume = 25 # quiet\n# hotel\noutage = \"drive\" # wifi\ngamepad",
            "# left hand\n[Left_Keys]\nBoost = \"KeyW\" # near W",
        ] {
            assert!(saved.contains(kept), "{saved}");
        }
        assert_eq!(SettingsFile::open(&Folders::within(folder.path())).1, settings);
    }

    #[test]
    fn the_comments_of_a_binding_outlast_it() {
        let typed = "[left_keys]\n# far\nfire = 'F' # index finger\nboost = 'Q'\n";
        let (_folder, mut file, mut settings) = open(typed);
        settings.left_keys.release(KeyCode::KeyF, None);
        file.save_changes(&settings).unwrap();
        let saved = std::fs::read_to_string(&file.path).unwrap();
        assert_eq!(saved, "[left_keys]\n# far\n# index finger\nboost = 'Q'\n");
    }

    #[test]
    fn words_are_read_in_any_order_and_letter_case() {
        let typed =
            "Car = ' Truck  TEAL'\nsecond_car = 'formula'\nCamera = 'Turning'\nOutage = 'WAIT'";
        let Settings { car, second_car, camera, play_apart, .. } = open(typed).2;
        let cars = [CarChoice::new(CarModel::Truck, 6), CarChoice::new(CarModel::Formula, 0)];
        assert_eq!(([car, second_car], camera, play_apart), (cars, CameraMode::Turning, false));
    }

    #[test]
    fn a_faulty_line_hides_the_address_and_costs_no_other_setting() {
        let file = |fault: &[u8]| {
            let after = b"\nserver = 'example.org'\n[left_keys]\nboost = 'F'\n";
            [b"name = 'Ada'\n", fault, after].concat()
        };
        let (folder, _, clean) = open(&String::from_utf8(file(b"hide_address = true")).unwrap());
        let folders = Folders::within(folder.path());
        for fault in [
            &b"hide_adress = true"[..],
            b"hide_address = ture",
            b"hide_address = 'yes'",
            b"hide_address true",
            b"hide_address = false\nHide_Address = true",
            b"hide_address = true\nvolume = 300",
            b"hide_address = true\nsecond_name = \"\"\"Bob",
            b"hide_address = true\nmusic = [1,",
            b"hide_address = true\nsecond_name = 'Zo\xeb'",
            b"version = 2",
        ] {
            std::fs::write(folder.path().join("settings.toml"), file(fault)).unwrap();
            let (mut file, settings) = SettingsFile::open(&folders);
            assert!(file.problem.is_some());
            assert_eq!(settings, clean, "{}", String::from_utf8_lossy(fault));
            file.set_aside(&settings).unwrap();
            assert_eq!(Settings::read(&file.path).unwrap(), clean);
        }
    }

    #[test]
    fn the_keys_under_a_faulty_heading_go_to_no_other_table() {
        let typed = "[left_keys]\nboost = 'F'\n[right_keys\nfire = 'G'\n[gamepad]\nfire = 'East'";
        let clean = "hide_address = true\nleft_keys.boost = 'F'\ngamepad.fire = 'East'";
        assert_eq!(open(typed).2, open(clean).2);
    }

    #[test]
    fn a_file_that_cannot_be_read_hides_the_address() {
        let spoilers: &[fn(&Path) -> std::io::Result<()>] = &[
            |path| std::fs::create_dir(path),
            |path| std::fs::write(path, vec![b'\n'; 2 << 20]),
            #[cfg(unix)]
            |path| std::os::unix::fs::symlink("/not/mounted/settings.toml", path),
        ];
        for spoil in spoilers {
            let folder = tempfile::tempdir().unwrap();
            spoil(&folder.path().join("settings.toml")).unwrap();
            let (file, settings) = SettingsFile::open(&Folders::within(folder.path()));
            assert!(file.problem.is_some() && settings.hide_address);
        }
    }

    #[test]
    fn a_file_that_windows_saved_as_unicode_reads_like_any_other() {
        let typed = "\u{feff}name = 'Zoë'\r\nhide_address = true\r\n";
        let (folder, file, clean) = open(typed);
        let bytes: Vec<_> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        std::fs::write(&file.path, bytes).unwrap();
        let (file, settings) = SettingsFile::open(&Folders::within(folder.path()));
        assert_eq!((file.problem, settings), (None, clean));
    }

    #[test]
    fn a_broken_file_is_reported_and_kept() {
        for (text, cause) in [
            ("name = \"Ada\"\nvolume = = 3", "line 2"),
            ("volume = 300", "0 to 100"),
            ("dead_zone = 100", "0 to 50"),
            ("volume = \"loud\"", "volume"),
            ("volum = 3", "volum"),
            ("version = 2", "not 2"),
            ("input_delay = 200", "input_delay"),
            ("outage = \"stop\"", "outage"),
            ("car = \"mauve truck\"", "the colours are orange"),
            ("camera = \"chase\"", "turning"),
            ("graphics = \"ultra\"", "medium"),
            ("music = 101", "`music` goes from 0 to 100"),
            ("volume = 1\nVolume = 2", "twice"),
            ("[gamepad]\nboost = \"Nitro\"", "Nitro"),
        ] {
            let (_folder, mut file, mut settings) = open(text);
            let problem = file.problem.clone().expect(text);
            assert!(problem.english().contains(cause), "{problem}");
            settings.volume = 1;
            file.save_changes(&settings).unwrap();
            assert_eq!(std::fs::read_to_string(&file.path).unwrap(), text);

            let kept = file.set_aside(&settings).unwrap().unwrap();
            assert_eq!(std::fs::read_to_string(kept).unwrap(), text);
            assert_eq!(Settings::read(&file.path).unwrap(), settings);
        }
    }
}
