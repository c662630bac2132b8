//! Line numbers for messages, whatever ends a line.

/// Turns byte offsets into line numbers, in one pass as long as the offsets rise.
pub(crate) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    /// The line of the first character from `offset` on that is not a line break.
    pub fn line_at(&mut self, offset: usize) -> u32 {
        while let Some(&byte) = self.text.get(self.offset) {
            if self.offset >= offset && !b"\r\n".contains(&byte) {
                break;
            }
            self.offset += 1;
            let is_break =
                byte == b'\n' || byte == b'\r' && self.text.get(self.offset) != Some(&b'\n');
            self.line += u32::from(is_break);
        }
        self.line
    }
}
