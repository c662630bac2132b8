//! Errors and notes as data, for a screen to show in any language.
//!
//! A [`Message`] has an id and named values, which is what a translation needs. It displays in
//! English, for logs, command lines and JSON.
//!
//! ```
//! use slipframe_message::{Value, message};
//!
//! let cause = message!("too-wide", "the road is {metres} m wide", metres = 70);
//! let error = message!("bad-track", "{file}: {cause}", file = "ring.toml", cause);
//! assert_eq!(error.to_string(), "ring.toml: the road is 70 m wide");
//! assert_eq!(error.id(), "bad-track");
//! assert_eq!(error.values()[0].1, Value::Text("ring.toml".to_owned()));
//! ```

use std::borrow::Cow;
use std::{fmt, io, path::Path};

/// The id of a message, or the name of one of its values.
pub type Name = Cow<'static, str>;

/// Something to tell a person. Make one with [`message!`].
#[derive(Clone, PartialEq, Eq)]
pub struct Message(Box<Parts>);

#[derive(Clone, PartialEq, Eq)]
struct Parts {
    id: Name,
    values: Vec<(Name, Value)>,
    english: String,
}

/// What fills a gap in a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// The same in every language, such as a name or a path.
    Text(String),
    /// A translation may choose a plural by it.
    Number(i128),
    /// Digits with a point, which some languages write as a comma.
    Decimal(String),
    /// A cause, or any other part that is translated too.
    Message(Message),
}

impl Message {
    /// From its parts, as when one has crossed a network.
    pub fn new(id: impl Into<Name>, values: Vec<(Name, Value)>, english: String) -> Self {
        Self(Box::new(Parts { id: id.into(), values, english }))
    }

    /// Words that are not ours to translate, such as a parser's or another program's. Its id is empty.
    pub fn quoting(words: impl fmt::Display) -> Self {
        Self::new("", Vec::new(), words.to_string())
    }

    /// Names the message in a file of translations.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// What fills its gaps, by name.
    pub fn values(&self) -> &[(Name, Value)] {
        &self.0.values
    }

    /// What it displays as.
    pub fn english(&self) -> &str {
        &self.0.english
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.english())
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.english(), out)
    }
}

impl std::error::Error for Message {}

/// The English is the system's own. The causes that people meet have an id.
impl From<&io::Error> for Message {
    fn from(error: &io::Error) -> Self {
        use io::ErrorKind::*;
        if let Some(message) = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return message.clone();
        }
        let known = match error.kind() {
            NotFound => message!("system-not-found", "there is no such file or folder"),
            PermissionDenied => message!("system-denied", "permission was denied"),
            IsADirectory => message!("system-is-folder", "it is a folder"),
            NotADirectory | AlreadyExists => message!("system-in-the-way", "a file is in the way"),
            StorageFull | QuotaExceeded => message!("system-disk-full", "the disk is full"),
            ReadOnlyFilesystem => message!("system-read-only", "the disk is read-only"),
            ConnectionRefused => message!("system-refused", "the connection was refused"),
            ConnectionReset | BrokenPipe => message!("system-reset", "the connection broke"),
            HostUnreachable | NetworkUnreachable => {
                message!("system-no-route", "no route leads there")
            }
            AddrInUse => message!("system-port-in-use", "the port is in use"),
            TimedOut => message!("system-timed-out", "it took too long"),
            _ => return Self::quoting(error),
        };
        Self::new(known.0.id, Vec::new(), error.to_string())
    }
}

impl From<io::Error> for Message {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) | Self::Decimal(text) => text.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Message(message) => message.fmt(out),
        }
    }
}

/// What [`message!`] takes as a value.
pub trait ToValue {
    /// A copy, for a message to keep.
    fn to_value(&self) -> Value;
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

macro_rules! values {
    ($($($kind:ty),+ => $convert:expr;)+) => {$($(
        impl ToValue for $kind {
            fn to_value(&self) -> Value {
                let convert: fn(&Self) -> Value = $convert;
                convert(self)
            }
        }
    )+)+};
}

values! {
    u8, u16, u32, u64, u128, usize, i32, i64 => |number| Value::Number(*number as i128);
    str, String, Cow<'_, str>, char => |text| Value::Text(text.to_string());
    Path, std::path::PathBuf => |path| Value::Text(path.display().to_string());
    Message => |message| Value::Message(message.clone());
    io::Error => |error| Value::Message(error.into());
    Value => Value::clone;
}

/// Makes a [`Message`] from an id, its English, and `name = value` or just `name` for each gap.
#[macro_export]
macro_rules! message {
    ($id:literal, $english:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        match ($($crate::value_of!($name $(= $value)?),)*) {
            ($($name,)*) => {
                let english = ::std::format!($english $(, $name = $name)*);
                $crate::Message::new($id, ::std::vec![$((stringify!($name).into(), $name)),*], english)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! value_of {
    ($name:ident) => {
        $crate::ToValue::to_value(&$name)
    };
    ($name:ident = $value:expr) => {
        $crate::ToValue::to_value(&$value)
    };
}

/// Lets a type that has `fn message(&self) -> Message` display as that, turn into it, and fill a gap.
#[macro_export]
macro_rules! shown_as_message {
    ($kind:ty) => {
        impl ::std::fmt::Display for $kind {
            fn fmt(&self, out: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(&self.message(), out)
            }
        }

        impl From<$kind> for $crate::Message {
            fn from(it: $kind) -> Self {
                it.message()
            }
        }

        impl $crate::ToValue for $kind {
            fn to_value(&self) -> $crate::Value {
                $crate::Value::Message(self.message())
            }
        }
    };
}
