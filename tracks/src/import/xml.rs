//! An XML file's elements. No entity is ever expanded, and nothing that the file names is opened.

use quick_xml::Reader;
use quick_xml::errors::SyntaxError::InvalidBangMarkup;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use slipframe_message::{Message, message};
use slipframe_rules::TrackError;

use crate::line_counter::LineCounter;

pub(super) const MAX_DEPTH: usize = 200;
const MAX_KEPT_ELEMENTS: usize = 1_000_000;

pub(super) struct Element<'a> {
    tag: BytesStart<'a>,
    pub line: u32,
    /// Among [`elements`], the index after its last descendant.
    pub end: usize,
}

pub(super) enum Node<'a, 'b> {
    Start(Element<'a>),
    /// Some or all of what stands between two tags.
    Text(&'b str),
    End,
}

impl Element<'_> {
    /// Without its prefix.
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn is(&self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    pub fn bytes(&self) -> usize {
        self.tag.attributes_raw().len()
    }

    /// With XML's own escapes undone, unless it has an entity of the file's.
    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = self.tag.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let found = attributes
            .find(|it| it.key.into_inner().trim_start_matches("xlink:").eq_ignore_ascii_case(name));
        found.map(|it| unescape(&it.value).map_or_else(|_| it.value.to_string(), String::from))
    }

    pub fn flaw(&self, cause: Message) -> TrackError {
        TrackError::at(self.line, cause)
    }
}

fn invalid(line: u32, detail: Message) -> TrackError {
    TrackError::at(line, message!("xml-invalid", "this is not valid XML: {detail}", detail))
}

fn unparsed(line: u32, error: &quick_xml::Error) -> TrackError {
    let words: String = error.to_string().chars().filter(|it| !it.is_control()).take(200).collect();
    invalid(line, Message::quoting(words))
}

pub(super) fn cut_short(line: u32) -> TrackError {
    invalid(line, message!("xml-cut-short", "the file is cut short"))
}

pub(super) fn root_name(text: &str) -> Result<String, TrackError> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().map_err(|error| unparsed(0, &error))? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Ok(tag.local_name().into_inner().to_owned());
            }
            Event::Eof => return Err(invalid(0, message!("xml-empty", "it has no elements"))),
            _ => {}
        }
    }
}

/// Visits each node in the order of the file. If the file is cut short, gives the line where it is.
pub(super) fn walk<'a>(
    text: &'a str,
    mut visit: impl FnMut(Node<'a, '_>) -> Result<(), TrackError>,
) -> Result<Option<u32>, TrackError> {
    let (mut reader, mut lines, mut depth) = (Reader::from_str(text), LineCounter::new(text), 0);
    // Loggers write a name such as "Fish & Chips" as it was typed.
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    loop {
        let line = lines.line_at(reader.buffer_position() as usize);
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_DEPTH => {
                let cause = message!(
                    "xml-too-deep",
                    "elements nest more than {limit} deep",
                    limit = MAX_DEPTH
                );
                return Err(TrackError::at(line, cause));
            }
            Ok(Event::Start(tag)) => {
                depth += 1;
                visit(Node::Start(Element { tag, line, end: 0 }))?;
            }
            Ok(Event::End(_)) => {
                depth -= 1;
                visit(Node::End)?;
            }
            Ok(Event::Text(words)) => visit(Node::Text(&words))?,
            Ok(Event::CData(words)) => visit(Node::Text(&words))?,
            Ok(Event::GeneralRef(name)) => {
                visit(Node::Text(&unescape(&format!("&{};", &*name)).unwrap_or_default()))?;
            }
            Ok(Event::Eof) => return Ok((depth > 0).then_some(line)),
            Ok(_) => {}
            // Each of the others is of something that the file's end has left open.
            Err(quick_xml::Error::Syntax(error)) if error != InvalidBangMarkup => {
                return Ok(Some(line));
            }
            Err(error) => return Err(unparsed(line, &error)),
        }
    }
}

/// In the order of the file.
pub(super) fn elements(text: &str) -> Result<Vec<Element<'_>>, TrackError> {
    let (mut elements, mut open) = (Vec::<Element>::new(), Vec::new());
    let cut_at = walk(text, |node| {
        let count = elements.len();
        match node {
            Node::Start(_) if count == MAX_KEPT_ELEMENTS => {
                return Err(TrackError::new(message!(
                    "xml-too-many-elements",
                    "the file has more than a million elements"
                )));
            }
            Node::Start(element) => {
                open.push(count);
                elements.push(element);
            }
            Node::End => open.pop().into_iter().for_each(|index| elements[index].end = count),
            Node::Text(_) => {}
        }
        Ok(())
    })?;
    cut_at.map_or(Ok(elements), |line| Err(cut_short(line)))
}
