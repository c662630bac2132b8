//! An XML file's elements. No entity is ever expanded, and nothing that the file names is opened.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use slipframe_rules::TrackError;

pub(super) const MAX_DEPTH: usize = 200;
const MAX_ELEMENTS: usize = 1_000_000;

pub(super) struct Element<'a> {
    tag: BytesStart<'a>,
    pub line: u32,
    /// The index after its last descendant.
    pub end: usize,
}

impl Element<'_> {
    /// Without its prefix.
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn bytes(&self) -> usize {
        self.tag.attributes_raw().len()
    }

    /// With XML's own escapes undone, unless it has an entity of the file's.
    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = self.tag.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let found = attributes
            .find(|it| matches!(it.key.into_inner().strip_suffix(name), Some("" | "xlink:")));
        found.map(|it| unescape(&it.value).map_or_else(|_| it.value.to_string(), String::from))
    }

    pub fn flaw(&self, cause: impl Into<String>) -> TrackError {
        TrackError::at(self.line, cause)
    }
}

fn invalid(line: u32, cause: impl ToString) -> TrackError {
    let cause: String = cause.to_string().chars().filter(|it| !it.is_control()).take(200).collect();
    TrackError::at(line, format!("this is not valid XML: {cause}"))
}

pub(super) fn root_name(text: &str) -> Result<String, TrackError> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().map_err(|error| invalid(0, error))? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Ok(tag.local_name().into_inner().to_owned());
            }
            Event::Eof => return Err(invalid(0, "it has no elements")),
            _ => {}
        }
    }
}

/// In the order of the file.
pub(super) fn elements(text: &str) -> Result<Vec<Element<'_>>, TrackError> {
    let (mut reader, mut elements, mut open) = (Reader::from_str(text), Vec::new(), Vec::new());
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        let passed = &text.as_bytes()[std::mem::replace(&mut counted, position)..position];
        line += passed.iter().filter(|byte| **byte == b'\n').count() as u32;
        let next = elements.len();
        match reader.read_event().map_err(|error| invalid(line, error))? {
            Event::Start(tag) => {
                open.push(next);
                elements.push(Element { tag, line, end: next + 1 });
            }
            Event::Empty(tag) => elements.push(Element { tag, line, end: next + 1 }),
            Event::End(_) => open.pop().into_iter().for_each(|index| elements[index].end = next),
            Event::Eof if open.is_empty() => return Ok(elements),
            Event::Eof => return Err(invalid(line, "the file is cut short")),
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Err(TrackError::at(line, format!("elements nest more than {MAX_DEPTH} deep")));
        } else if elements.len() > MAX_ELEMENTS {
            return Err(TrackError::new("the file has more than a million elements"));
        }
    }
}
