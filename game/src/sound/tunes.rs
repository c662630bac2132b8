//! The music, as notes: a tune for the menus and one for each setting.

use slipframe_rules::Setting;

const MAJOR: [i32; 7] = [0, 2, 4, 5, 7, 9, 11];
const MINOR: [i32; 7] = [0, 2, 3, 5, 7, 8, 10];
const DORIAN: [i32; 7] = [0, 2, 3, 5, 7, 9, 10];
const PHRYGIAN: [i32; 7] = [0, 1, 3, 5, 7, 8, 10];

/// Eight bars. In a line, each letter is a quaver: a hexadecimal step of the scale from 1, `-` to
/// hold the note, or `.` for a rest. Spaces only mark the bars.
#[derive(Debug, PartialEq)]
pub struct Tune {
    pub beats_per_minute: f32,
    pub tonic_hz: f32,
    pub scale: [i32; 7],
    /// The step that each bar's chord stands on.
    pub chords: [i32; 8],
    pub melody: &'static str,
    /// One bar, counted from its chord.
    pub bass: &'static str,
    /// One bar of kick, snare and hi-hat.
    pub drums: &'static str,
}

pub const MENU: Tune = Tune {
    beats_per_minute: 96.0,
    tonic_hz: 293.66,
    scale: MAJOR,
    chords: [1, 6, 4, 5, 1, 3, 4, 5],
    melody: "3--5--8- 6---..35 6--4--6- 5---.... 3--5--8- 7--5--3- 4-6-8-6- 5---2-..",
    bass: "1--..5-.",
    drums: "k.h...h.",
};

const COUNTRY: Tune = Tune {
    beats_per_minute: 138.0,
    tonic_hz: 392.0,
    scale: MAJOR,
    chords: [1, 1, 4, 5, 6, 4, 5, 1],
    melody: "1.35-.53 5-8-5.3. 4.68-.64 5-7-9.7. 8-6.8-a- 8.6.4-6- 5.79-.75 8---5.3.",
    bass: "1.5.1.58",
    drums: "khshkksh",
};

const HARBOUR: Tune = Tune {
    beats_per_minute: 126.0,
    tonic_hz: 329.63,
    scale: DORIAN,
    chords: [1, 7, 1, 4, 3, 7, 4, 1],
    melody: "5-.58-5. 4-.47-4. 5-.58-9a 8-6-4-.. 7-.7a-7. 9-.97-4. 6.8.6.4. 5--31-..",
    bass: "1-.15.8.",
    drums: "k.shk.sh",
};

const DESERT: Tune = Tune {
    beats_per_minute: 144.0,
    tonic_hz: 329.63,
    scale: PHRYGIAN,
    chords: [1, 2, 1, 7, 4, 3, 2, 1],
    melody: "5--565-. 6--4--2. 1.35-65. 4---2-.. 8--898-. 7--5--3. 6.4.2.4. 321---..",
    bass: "1.11.15.",
    drums: "khhkhhsh",
};

const SNOW: Tune = Tune {
    beats_per_minute: 132.0,
    tonic_hz: 440.0,
    scale: MINOR,
    chords: [1, 6, 3, 7, 4, 6, 7, 7],
    melody: "8.5.3.5. 6-8-6-.. 7.5.3.5. 4-7-4-2. 4.6.8.6. 8-6-3-.. 2.4.7.9. 7---....",
    bass: "1--15--5",
    drums: "khhhshhk",
};

const CITY: Tune = Tune {
    beats_per_minute: 150.0,
    tonic_hz: 349.23,
    scale: MINOR,
    chords: [1, 1, 6, 7, 1, 3, 4, 5],
    melody: "1--3--5- -.5.4.3. 6--5--3- 4---2-.. 1--3--8- 7--5--7- 8-6-4-6- 5---7-9-",
    bass: "18181818",
    drums: "khshkhsh",
};

pub fn of(setting: Setting) -> &'static Tune {
    match setting {
        Setting::Harbour => &HARBOUR,
        Setting::Desert => &DESERT,
        Setting::Snow => &SNOW,
        Setting::City => &CITY,
        _ => &COUNTRY,
    }
}
