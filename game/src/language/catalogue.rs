//! The languages that the game has, and their messages.

use std::sync::{LazyLock, OnceLock};

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_langneg::{NegotiationStrategy, negotiate_languages};
use slipframe_message::{Message, Name, Value};
use unic_langid::LanguageIdentifier;

use super::direction::isolated;

/// Each language's tag, and its file's text.
pub(super) const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

static BUNDLES: [OnceLock<FluentBundle<FluentResource>>; FILES.len()] =
    [const { OnceLock::new() }; FILES.len()];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language(usize);

impl Language {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..FILES.len()).map(Self)
    }

    pub fn english() -> Self {
        Self::all().find(|it| it.tag() == "en").expect("there is an English file")
    }

    /// The nearest to the first of `tags` that the game has, in any letter case: `de` for `de_AT`.
    pub fn nearest_to(tags: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        let wanted: Vec<LanguageIdentifier> =
            tags.into_iter().filter_map(|tag| tag.as_ref().parse().ok()).collect();
        let ours: Vec<_> = Self::all().map(Self::identifier).collect();
        let best = negotiate_languages(&wanted, &ours, None, NegotiationStrategy::Matching);
        ours.iter().position(|it| best.first() == Some(&it)).map(Self)
    }

    pub fn of_system() -> Self {
        static ASKED: LazyLock<Option<Language>> =
            LazyLock::new(|| Language::nearest_to(sys_locale::get_locales()));
        // The game's own tests read the screen in English, on any machine.
        ASKED.filter(|_| !cfg!(test)).unwrap_or_else(Self::english)
    }

    pub fn tag(self) -> &'static str {
        FILES[self.0].0
    }

    /// In that language.
    pub fn own_name(self) -> String {
        self.translate(&message!("language-name"))
    }

    fn identifier(self) -> LanguageIdentifier {
        self.tag().parse().expect("a file's name is a language tag")
    }

    fn bundle(self) -> &'static FluentBundle<FluentResource> {
        BUNDLES[self.0].get_or_init(|| bundle_of(self.identifier(), FILES[self.0].1))
    }

    /// A later release's league may send an id that no file has.
    pub(super) fn translate(self, message: &Message) -> String {
        let isolate = |(name, value): &(Name, Value)| match value {
            Value::Text(text) => (name.clone(), Value::Text(isolated(text))),
            other => (name.clone(), other.clone()),
        };
        let values = Vec::from_iter(message.values().iter().map(isolate));
        self.format(message.id(), &values).unwrap_or_else(|| message.to_string())
    }

    /// In English, if this language lacks the message or has it wrong.
    pub(super) fn format(self, id: &str, values: &[(Name, Value)]) -> Option<String> {
        let value = |value: &Value| match value {
            Value::Text(text) => FluentValue::from(text.clone()),
            Value::Number(number) => FluentValue::from(*number),
            Value::Decimal(digits) => {
                digits.replace('.', &self.translate(&message!("decimal-mark"))).into()
            }
            Value::Message(part) => self.translate(part).into(),
        };
        let arguments = values.iter().map(|(name, it)| (name.as_ref(), value(it))).collect();
        first_usable([self.bundle(), Self::english().bundle()], id, &arguments)
    }
}

pub(super) fn bundle_of(language: LanguageIdentifier, file: &str) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![language]);
    // Only the names that need it are isolated.
    bundle.set_use_isolating(false);
    bundle.add_builtins().expect("it has no function yet");
    let usable = FluentResource::try_new(file.to_owned()).unwrap_or_else(|(usable, _)| usable);
    bundle.add_resource_overriding(usable);
    bundle
}

pub(super) fn first_usable(
    bundles: [&FluentBundle<FluentResource>; 2],
    id: &str,
    arguments: &FluentArgs,
) -> Option<String> {
    bundles.into_iter().find_map(|bundle| {
        let (pattern, mut faults) = (bundle.get_message(id)?.value()?, Vec::new());
        let words = bundle.format_pattern(pattern, Some(arguments), &mut faults);
        faults.is_empty().then(|| words.into_owned())
    })
}
