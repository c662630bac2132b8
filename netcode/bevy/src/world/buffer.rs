//! Bytes that values are appended to. postcard writes into a slice much faster than into a `Vec`.

use serde::Serialize;

#[derive(Clone, Default)]
pub(super) struct Buffer {
    /// Longer than what has been written.
    room: Vec<u8>,
    length: usize,
}

impl Buffer {
    pub fn with_room(bytes: usize) -> Self {
        Self { room: vec![0; bytes], length: 0 }
    }

    #[inline]
    pub fn append(&mut self, value: &impl Serialize) -> postcard::Result<()> {
        match postcard::to_slice(value, &mut self.room[self.length..]) {
            Ok(written) => self.length += written.len(),
            Err(_) => self.grow_for(value)?,
        }
        Ok(())
    }

    /// For numbers and the like, which postcard cannot refuse.
    #[inline]
    pub fn put(&mut self, value: &impl Serialize) {
        self.append(value).expect("postcard can write our own types");
    }

    /// postcard has more than one error for a slice that is full, so a `Vec` decides.
    #[cold]
    fn grow_for(&mut self, value: &impl Serialize) -> postcard::Result<()> {
        let written = postcard::to_stdvec(value)?;
        self.room.truncate(self.length);
        self.room.extend(written);
        self.length = self.room.len();
        self.room.resize(2 * self.length + 64, 0);
        Ok(())
    }

    /// Puts the length of all that `write` appends in front of it.
    pub fn with_length<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.put(&[0u8; 4]);
        let start = self.length;
        let result = write(self);
        self.room[start - 4..start].copy_from_slice(&((self.length - start) as u32).to_le_bytes());
        result
    }

    pub fn bytes(&self) -> &[u8] {
        &self.room[..self.length]
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.room.truncate(self.length);
        self.room
    }
}
